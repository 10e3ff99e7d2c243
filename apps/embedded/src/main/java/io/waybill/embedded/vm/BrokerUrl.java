package io.waybill.embedded.vm;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.config.ConfigException;
import io.waybill.config.load.ConfigLoader.Source;
import io.waybill.embedded.EmbeddedOptions;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import javax.xml.stream.XMLStreamWriter;
import org.apache.activemq.util.URISupport;
import org.apache.activemq.util.URISupport.CompositeData;

/**
 * ActiveMQ's two ways to describe a broker in a URL: {@code xbean:FILE}, and {@code broker:(connectors)?options}. The
 * second is an activemq.xml in other words, so it is read as one, and gets the same defaults and warnings.
 */
final class BrokerUrl {

    /** The attributes of {@code <broker>} that are acted on here. */
    private static final Set<String> OF_STORAGE =
            Set.of("persistent", "dataDirectory", "dataDirectoryFile", "deleteAllMessagesOnStartup");

    private BrokerUrl() {}

    static EmbeddedOptions options(String name, URI url) throws ConfigException, IOException {
        try {
            if ("broker".equals(url.getScheme())) {
                CompositeData broker = URISupport.parseComposite(url);
                return options(name, broker.getParameters(), new Source(Path.of("vm-url"), asXml(broker)));
            }
            if ("xbean".equals(url.getScheme())) {
                Source file = read(url.getSchemeSpecificPart().replaceFirst("\\?.*", ""));
                return options(name, brokerAttributes(file), file);
            }
        } catch (URISyntaxException | XMLStreamException e) {
            throw new ConfigException(url + ": " + e.getMessage());
        }
        throw new ConfigException("brokerConfig must start with xbean: or broker:, and " + url + " does not");
    }

    /** The folder is where ActiveMQ's would be, so that whatever cleans up after that still does. */
    private static EmbeddedOptions options(String name, Map<String, String> attributes, Source xml) throws IOException {
        if ("false".equalsIgnoreCase(attributes.get("persistent"))) {
            return new EmbeddedOptions(name, null, false, true, List.of(xml));
        }
        String data =
                attributes.getOrDefault("dataDirectory", attributes.getOrDefault("dataDirectoryFile", "activemq-data"));
        if (data.contains("${")) {
            throw new IOException("dataDirectory must be a plain path for vm://, and " + data + " is not");
        }
        Path folder = Path.of(data, name.replaceAll("[^\\w.-]|^\\.", "_"), "waybill");
        return new EmbeddedOptions(
                name, folder, Boolean.parseBoolean(attributes.get("deleteAllMessagesOnStartup")), true, List.of(xml));
    }

    private static byte[] asXml(CompositeData broker) throws XMLStreamException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(bytes, UTF_8.name());
        xml.writeStartElement("broker");
        for (Map.Entry<String, String> option : broker.getParameters().entrySet()) {
            if (!OF_STORAGE.contains(option.getKey())) {
                xml.writeAttribute(option.getKey(), Objects.requireNonNullElse(option.getValue(), ""));
            }
        }
        for (URI connector : broker.getComponents()) {
            boolean network = "network".equals(connector.getScheme());
            xml.writeStartElement(network ? "networkConnectors" : "transportConnectors");
            xml.writeEmptyElement(network ? "networkConnector" : "transportConnector");
            xml.writeAttribute("uri", network ? connector.getSchemeSpecificPart() : connector.toString());
            xml.writeEndElement();
        }
        xml.writeEndDocument();
        xml.close();
        return bytes.toByteArray();
    }

    /** A file, or else a resource on the class path. Nothing is ever fetched from a network. */
    private static Source read(String location) throws ConfigException, IOException {
        if (location.startsWith("file:")) {
            return Source.of(Path.of(location.replaceFirst("^file:(//(?=/))?", "")));
        }
        if (Files.isRegularFile(Path.of(location))) {
            return Source.of(Path.of(location));
        }
        String name = location.replaceFirst("^(classpath:)?/?", "");
        URL resource = Objects.requireNonNullElse(
                        Thread.currentThread().getContextClassLoader(), BrokerUrl.class.getClassLoader())
                .getResource(name);
        if (resource == null) {
            throw new ConfigException(location + ": no such file, and no such resource on the class path");
        }
        if (resource.getProtocol().equals("file")) {
            return Source.of(Path.of(URI.create(resource.toString())));
        }
        try (InputStream in = resource.openStream()) {
            return new Source(Path.of(name), in.readAllBytes());
        }
    }

    private static Map<String, String> brokerAttributes(Source file) throws XMLStreamException {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        XMLStreamReader xml = factory.createXMLStreamReader(new ByteArrayInputStream(file.content()));
        Map<String, String> attributes = new HashMap<>();
        while (xml.hasNext()) {
            if (xml.next() == XMLStreamReader.START_ELEMENT
                    && xml.getLocalName().equals("broker")) {
                for (int i = 0; i < xml.getAttributeCount(); i++) {
                    attributes.put(xml.getAttributeLocalName(i), xml.getAttributeValue(i));
                }
                break;
            }
        }
        return attributes;
    }
}
