package io.waybill.stomp.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** {@code jms-map-xml}, indented and escaped as ActiveMQ Classic does it, since subscribers may match its text. */
final class MapXml {

    private static final Set<String> WITHOUT_TEXT = Set.of("map", "list", "null");
    private static final String INDENT = "  ";

    private MapXml() {}

    static String write(MapElement map) {
        StringBuilder out = new StringBuilder();
        write(map, "", out);
        return out.toString();
    }

    private static void write(MapElement element, String indent, StringBuilder out) {
        out.append(indent).append('<').append(element.name());
        if (element.children().isEmpty() && WITHOUT_TEXT.contains(element.name())) {
            out.append("/>");
            return;
        }
        out.append('>');
        element.text().codePoints().forEach(each -> escape(each, out));
        element.children().forEach(child -> write(child, indent + INDENT, out.append('\n')));
        out.append(element.children().isEmpty() ? "" : "\n" + indent)
                .append("</")
                .append(element.name())
                .append('>');
    }

    private static void escape(int character, StringBuilder out) {
        switch (character) {
            case '<' -> out.append("&lt;");
            case '>' -> out.append("&gt;");
            case '&' -> out.append("&amp;");
            case '"' -> out.append("&quot;");
            case '\'' -> out.append("&apos;");
            default -> {
                if (Character.isISOControl(character) && character != '\n' && character != '\t') {
                    out.append("&#x").append(Integer.toHexString(character)).append(';');
                } else {
                    out.appendCodePoint(character);
                }
            }
        }
    }

    /** Throws {@link IllegalArgumentException} for what is not of this form, as a document type is not. */
    static MapElement read(byte[] utf8) {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        String text = new String(utf8, UTF_8);
        // The JDK's parser reads a document type even where it does not support one, and prints what it finds wrong.
        MapElement.require(!text.contains("<!DOCTYPE"), "it has a document type");
        try {
            XMLStreamReader in = factory.createXMLStreamReader(new StringReader(text));
            in.nextTag();
            MapElement map = read(in, 1);
            while (in.hasNext()) {
                in.next();
            }
            return map;
        } catch (XMLStreamException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    private static MapElement read(XMLStreamReader in, int depth) throws XMLStreamException {
        MapElement.require(depth <= MapElement.MAX_DEPTH, "it nests too deeply");
        MapElement.require(in.getAttributeValue(null, "reference") == null, "one value refers to another");
        String name = in.getLocalName();
        StringBuilder text = new StringBuilder();
        List<MapElement> children = new ArrayList<>();
        while (in.next() != XMLStreamConstants.END_ELEMENT) {
            if (in.isStartElement()) {
                children.add(read(in, depth + 1));
            } else if (in.isCharacters()) {
                text.append(in.getText());
            }
        }
        return new MapElement(name, text.toString(), children);
    }
}
