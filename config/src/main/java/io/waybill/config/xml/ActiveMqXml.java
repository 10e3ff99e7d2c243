package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.Flags;
import io.waybill.config.settings.Settings;
import io.waybill.config.settings.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Applies what this version supports of an activemq.xml, and has {@link Leftovers} judge all the rest. */
public final class ActiveMqXml {

    private ActiveMqXml() {}

    public static void read(Path file, byte[] content, Flags flags, Settings settings) throws ConfigException {
        Element root = XmlDocument.parse(file, content);
        Element broker = theBroker(root);
        Placeholders placeholders = new Placeholders(root.place().folder(), flags.data());
        for (Element bean : root.tree().filter(PlaceholderBean::is).toList()) {
            PlaceholderBean.read(bean, placeholders);
        }
        new Leftovers(placeholders, settings).judge(root);

        Optional<Text> name = placeholders.attribute(broker, "brokerName");
        if (name.isPresent()) {
            settings.name(name.get().asName());
        }
        // With --data the attribute is not needed, so its placeholders need no values.
        Optional<Text> data = flags.data() == null ? placeholders.attribute(broker, "dataDirectory") : Optional.empty();
        if (data.isPresent()) {
            settings.dataDirectory(data.get().asPath());
        }
        TransportConnectors.read(broker, placeholders, settings);
        new PolicyEntries(placeholders, settings).read(broker);
        new RedeliveryPlugin(placeholders, settings).read(broker);
    }

    private static Element theBroker(Element root) throws ConfigException {
        List<Element> brokers = root.name().equals("broker") ? List.of(root) : root.children("broker");
        if (brokers.isEmpty()) {
            throw root.place().error(root + " holds no <broker>; give the file of ActiveMQ Classic that does");
        }
        if (brokers.size() > 1) {
            throw brokers.get(1).place().error("a second <broker>; one process runs one broker");
        }
        return brokers.get(0);
    }
}
