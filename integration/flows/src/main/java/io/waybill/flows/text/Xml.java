package io.waybill.flows.text;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.io.Writer;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import javax.xml.stream.XMLStreamWriter;

/** The JDK's streaming parser, with document types and external entities off. */
public final class Xml {
    private static final String NO_DOCTYPE =
            "The XML has a DOCTYPE, which is not allowed, because entities are switched off";

    private Xml() {}

    public static XMLStreamReader open(Reader text) {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        // Without a DTD these count only &amp; and its like, and a large file may have any number.
        factory.setProperty("jdk.xml.totalEntitySizeLimit", "0");
        factory.setProperty("jdk.xml.maxGeneralEntitySizeLimit", "0");
        factory.setProperty("jdk.xml.maxElementDepth", "1000");
        try {
            return factory.createXMLStreamReader(text);
        } catch (XMLStreamException e) {
            throw failure(e);
        }
    }

    public static XMLStreamWriter writerTo(Writer text) {
        try {
            return XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
        } catch (XMLStreamException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The next event, which is one of {@link XMLStreamConstants}. */
    public static int next(XMLStreamReader xml) {
        try {
            int event = xml.next();
            if (event == XMLStreamConstants.DTD) {
                throw new BadInputException(NO_DOCTYPE);
            }
            return event;
        } catch (XMLStreamException e) {
            throw failure(e);
        }
    }

    public static void checkWellFormed(Reader text) {
        XMLStreamReader xml = open(text);
        int event;
        do {
            event = next(xml);
        } while (event != XMLStreamConstants.END_DOCUMENT);
    }

    public static String malformed(int line, int column, String why) {
        return why.contains("disallow-doctype-decl")
                ? NO_DOCTYPE
                : "The XML is not well-formed at line " + line + ", column " + column + ": " + why;
    }

    private static RuntimeException failure(XMLStreamException e) {
        if (e.getNestedException() instanceof IOException unreadable) {
            return new UncheckedIOException(unreadable);
        }
        String why = String.valueOf(e.getMessage()).replaceFirst("(?s)^ParseError at .*?Message: ", "");
        return new BadInputException(
                e.getLocation() == null
                        ? "The XML is not well-formed: " + why
                        : malformed(
                                e.getLocation().getLineNumber(), e.getLocation().getColumnNumber(), why));
    }
}
