package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SourceLine;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UnsupportedEncodingException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParser;
import javax.xml.parsers.SAXParserFactory;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.ext.Locator2;
import org.xml.sax.helpers.DefaultHandler;
import org.xml.sax.helpers.LocatorImpl;

/** Turns bytes into tags that know their lines. It opens nothing else: no DTD, schema or external entity. */
final class XmlDocument extends DefaultHandler {

    private static final int MAX_DEPTH = 64;
    private static final int MAX_ATTRIBUTES = 256;
    private static final int MAX_ENTITY_CHARS = 2 << 20;

    private record Open(
            SourceLine place, Map<String, SettingText> attributes, List<Tag> children, StringBuilder text) {}

    private final Path file;
    private final byte[] content;
    private final Deque<Open> open = new ArrayDeque<>();
    private final List<Tag> roots = new ArrayList<>();
    private Locator locator = new LocatorImpl();

    private @Nullable List<String> lines;

    private XmlDocument(Path file, byte[] content) {
        this.content = content;
        this.file = file;
    }

    static Tag parse(Path file, byte[] content) throws ConfigException {
        XmlDocument document = new XmlDocument(file, content);
        try {
            closedParser().parse(new ByteArrayInputStream(content), document);
            return document.roots.get(0);
        } catch (SAXParseException e) {
            throw new SourceLine(file, Math.max(1, e.getLineNumber())).error("not valid XML: " + faultOf(e));
        } catch (UnsupportedEncodingException e) {
            throw new SourceLine(file, 1).error("unknown encoding '" + e.getMessage() + "'");
        } catch (SAXException | IOException e) {
            throw document.here().error("not valid XML: " + e.getMessage());
        }
    }

    /** What follows a bare ampersand may be the rest of a password, which the parser would quote. */
    private static String faultOf(SAXParseException e) {
        String fault = String.valueOf(e.getMessage());
        return fault.matches("(?s)The (reference to entity|entity \".*\" was referenced).*")
                ? "an & starts no known entity; write it as &amp;"
                : fault;
    }

    private static SAXParser closedParser() {
        try {
            SAXParserFactory factory = SAXParserFactory.newDefaultInstance();
            factory.setNamespaceAware(true);
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            factory.setFeature("http://xml.org/sax/features/external-general-entities", false);
            factory.setFeature("http://xml.org/sax/features/external-parameter-entities", false);
            factory.setFeature("http://apache.org/xml/features/nonvalidating/load-external-dtd", false);
            SAXParser parser = factory.newSAXParser();
            parser.setProperty("jdk.xml.elementAttributeLimit", MAX_ATTRIBUTES);
            parser.setProperty("jdk.xml.totalEntitySizeLimit", MAX_ENTITY_CHARS);
            return parser;
        } catch (ParserConfigurationException | SAXException e) {
            throw new IllegalStateException("The JDK's XML parser lacks a standard feature", e);
        }
    }

    @Override
    public void setDocumentLocator(Locator locator) {
        this.locator = locator;
    }

    @Override
    public void startElement(String namespace, String name, String prefixedName, Attributes attributes)
            throws SAXException {
        if (open.size() == MAX_DEPTH) {
            throw new SAXParseException("elements are nested more than " + MAX_DEPTH + " deep", locator);
        }
        String tag = startTag();
        Map<String, SettingText> values = new LinkedHashMap<>();
        for (int i = 0; i < attributes.getLength(); i++) {
            if (!attributes.getURI(i).equals(XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI)) {
                Matcher written = Pattern.compile("\\s" + Pattern.quote(attributes.getQName(i)) + "(?=\\s*=)")
                        .matcher(tag);
                SourceLine place = written.find() ? placeOf(tag.substring(written.end())) : here();
                values.put(
                        attributes.getLocalName(i),
                        new SettingText(place, attributes.getLocalName(i), attributes.getValue(i)));
            }
        }
        open.push(new Open(placeOf(tag), values, new ArrayList<>(), new StringBuilder()));
    }

    @Override
    public void characters(char[] characters, int start, int length) {
        open.element().text().append(characters, start, length);
    }

    @Override
    public void endElement(String namespace, String name, String prefixedName) {
        Open ended = open.pop();
        String text = ended.text().toString().strip();
        List<Tag> siblings = open.isEmpty() ? roots : open.element().children();
        siblings.add(new Tag(ended.place(), name, ended.attributes(), ended.children(), text));
    }

    /** What the entity would have brought in might be the security settings, so it cannot just be left out. */
    @Override
    public void skippedEntity(String name) throws SAXException {
        throw new SAXParseException("the external entity '" + name + "' is not read; put its text here", locator);
    }

    /** The parser tells only where a start tag ends, so the lines of its parts are counted in its text. */
    private String startTag() {
        if (lines == null) {
            String encoding = locator instanceof Locator2 told ? told.getEncoding() : null;
            boolean known = encoding != null && Charset.isSupported(encoding);
            lines = known
                    ? new String(content, Charset.forName(encoding)).lines().toList()
                    : List.of();
        }
        int last = here().line() - 1;
        Deque<String> parts = new ArrayDeque<>();
        for (int i = last; i >= 0 && last < lines.size(); i--) {
            String line = lines.get(i);
            int end = i == last ? Math.min(line.length(), Math.max(0, locator.getColumnNumber() - 1)) : line.length();
            int start = line.lastIndexOf('<', end - 1);
            parts.push(line.substring(Math.max(0, start), end));
            if (start >= 0) {
                break;
            }
        }
        return String.join("\n", parts);
    }

    /** Where the given rest of the current start tag begins. */
    private SourceLine placeOf(String rest) {
        return new SourceLine(
                file,
                here().line() - (int) rest.chars().filter(each -> each == '\n').count());
    }

    private SourceLine here() {
        return new SourceLine(file, Math.max(1, locator.getLineNumber()));
    }
}
