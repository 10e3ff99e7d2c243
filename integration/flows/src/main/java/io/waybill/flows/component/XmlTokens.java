package io.waybill.flows.component;

import io.waybill.core.engine.Refusal;
import io.waybill.flows.text.Xml;
import io.waybill.flows.work.FlowMessage;
import io.waybill.flows.work.FlowTransaction;
import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import javax.xml.namespace.QName;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** The chosen elements of a document, read one at a time. Each is a document of its own, with its namespaces. */
final class XmlTokens implements Iterator<String>, Closeable {
    private final Reader text;
    private final XMLStreamReader xml;
    private final ElementPath path;
    private final boolean onlyText;
    private final @Nullable FlowTransaction work;

    // For each element that is open.
    private final List<QName> names = new ArrayList<>();
    private final List<Map<String, String>> namespaces = new ArrayList<>();

    private @Nullable String ahead;

    XmlTokens(Reader text, ElementPath path, boolean onlyText, @Nullable FlowTransaction work) {
        this.text = text;
        this.xml = Xml.open(text);
        this.path = path;
        this.onlyText = onlyText;
        this.work = work;
    }

    @Override
    public boolean hasNext() {
        while (ahead == null && xml.getEventType() != XMLStreamConstants.END_DOCUMENT) {
            int event = Xml.next(xml);
            if (event == XMLStreamConstants.START_ELEMENT) {
                names.add(xml.getName());
                namespaces.add(declaredHere());
                ahead = path.matches(names) ? readElement() : null;
            }
            if (xml.isEndElement()) {
                names.remove(names.size() - 1);
                namespaces.remove(namespaces.size() - 1);
            }
        }
        return ahead != null;
    }

    @Override
    public String next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        String token = Objects.requireNonNull(ahead);
        ahead = null;
        stopIfInVain();
        return token;
    }

    @Override
    public void close() throws IOException {
        text.close();
    }

    private void stopIfInVain() {
        try {
            if (work != null) {
                work.check();
            }
        } catch (Refusal refusal) {
            throw new IllegalStateException(refusal);
        }
    }

    /** Ends on the element's end tag. */
    private String readElement() {
        StringBuilder out = new StringBuilder();
        Map<String, String> inScope = new LinkedHashMap<>();
        namespaces.forEach(inScope::putAll);
        startTag(inScope, out);
        for (int depth = 1; depth > 0; ) {
            switch (Xml.next(xml)) {
                case XMLStreamConstants.START_ELEMENT -> {
                    depth++;
                    startTag(declaredHere(), out);
                }
                case XMLStreamConstants.END_ELEMENT -> {
                    depth--;
                    out.append(onlyText ? "" : "</" + qualified(xml.getName()) + ">");
                }
                case XMLStreamConstants.CHARACTERS, XMLStreamConstants.CDATA, XMLStreamConstants.SPACE ->
                    out.append(onlyText ? xml.getText() : escaped(xml.getText()));
                default -> {}
            }
            if (out.length() > FlowMessage.MAX_BODY_BYTES) {
                throw FlowMessage.tooLarge();
            }
        }
        return out.toString();
    }

    private void startTag(Map<String, String> declared, StringBuilder out) {
        if (onlyText) {
            return;
        }
        out.append('<').append(qualified(xml.getName()));
        declared.forEach((prefix, uri) -> attribute(prefix.isEmpty() ? "xmlns" : "xmlns:" + prefix, uri, out));
        for (int i = 0; i < xml.getAttributeCount(); i++) {
            attribute(qualified(xml.getAttributeName(i)), xml.getAttributeValue(i), out);
        }
        out.append('>');
    }

    private Map<String, String> declaredHere() {
        Map<String, String> declared = new LinkedHashMap<>();
        for (int i = 0; i < xml.getNamespaceCount(); i++) {
            declared.put(Objects.toString(xml.getNamespacePrefix(i), ""), Objects.toString(xml.getNamespaceURI(i), ""));
        }
        return declared;
    }

    private static void attribute(String name, String value, StringBuilder out) {
        String quoted =
                escaped(value).replace("\"", "&quot;").replace("\n", "&#10;").replace("\t", "&#9;");
        out.append(' ').append(name).append("=\"").append(quoted).append('"');
    }

    private static String qualified(QName name) {
        return name.getPrefix().isEmpty() ? name.getLocalPart() : name.getPrefix() + ":" + name.getLocalPart();
    }

    private static String escaped(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\r", "&#13;");
    }
}
