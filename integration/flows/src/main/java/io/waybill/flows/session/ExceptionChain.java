package io.waybill.flows.session;

import io.waybill.flows.text.Xml;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.xml.sax.SAXParseException;

/** Reads a chain of exceptions. */
public final class ExceptionChain {
    private static final int MAX_DEPTH = 20;
    private static final int MAX_CHARS = 1000;

    private ExceptionChain() {}

    /** Outermost first. */
    public static List<Throwable> of(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_DEPTH)
                .toList();
    }

    public static <T> Optional<T> find(Throwable failure, Class<T> type) {
        return of(failure).stream().filter(type::isInstance).map(type::cast).findFirst();
    }

    /** One line. The outer exceptions are mostly wrappers, which quote whole messages and name no cause. */
    public static String describe(Throwable failure) {
        List<Throwable> chain = of(failure);
        Throwable root = chain.get(chain.size() - 1);
        String text;
        if (root instanceof SAXParseException xml) {
            text = Xml.malformed(xml.getLineNumber(), xml.getColumnNumber(), String.valueOf(xml.getMessage()));
        } else if (root.getMessage() == null || root instanceof Error || root instanceof FileSystemException) {
            text = root.toString();
        } else {
            text = root.getMessage();
        }
        String line = text.substring(0, Math.min(text.length(), MAX_CHARS))
                .replaceAll("\\s+", " ")
                .strip();
        return text.length() > MAX_CHARS ? line + "..." : line;
    }
}
