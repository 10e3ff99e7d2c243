package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.SettingText;
import io.waybill.config.tree.Mapping;
import java.util.List;
import java.util.Optional;

/**
 * Turns {@code useJmx}, {@code <managementContext>} and the statistics plugin into {@code jmx} and {@code statistics}.
 */
final class ManagementContext {

    private static final int DEFAULT_CONNECTOR_PORT = 1099;

    private ManagementContext() {}

    static void translate(Element broker, Mapping yaml) throws ConfigException {
        List<Element> plugins = broker.at("plugins/statisticsBrokerPlugin");
        plugins.forEach(plugin -> plugin.applied("statistics"));
        yaml.put("statistics", String.valueOf(!plugins.isEmpty()));

        boolean useJmx = broker.isTrue("useJmx", true);
        broker.applied("useJmx", "jmx.register");
        Mapping jmx = yaml.mapping("jmx", broker.place());
        jmx.put("register", useJmx ? "always" : "never");
        for (Element context : broker.at("managementContext/managementContext")) {
            if (useJmx) {
                context.applied("jmx");
                jmx.put("domain", context.take("jmxDomainName"));
                translateConnector(context, jmx);
            } else {
                context.notNeeded("useJmx is false");
            }
        }
    }

    private static void translateConnector(Element context, Mapping jmx) throws ConfigException {
        if (!context.isTrue("createConnector", false)) {
            for (String attribute : List.of("connectorHost", "connectorPort", "connectorPath", "rmiServerPort")) {
                context.notNeeded(attribute, "createConnector is not true");
            }
            return;
        }
        // The environment is where ActiveMQ's connector gets its password file.
        if (context.sets("environment") || context.sets("sslContext")) {
            context.unsupported(
                    "createConnector",
                    "its own passwords and TLS are not applied, so the JMX port stays closed; see the key jmx.listen");
            return;
        }
        Optional<SettingText> host = context.take("connectorHost");
        int port = context.number("connectorPort", 0, DEFAULT_CONNECTOR_PORT);
        jmx.put("listen", host.map(SettingText::value).orElse("localhost") + ":" + port);
        context.applied("createConnector", "jmx.listen");
        context.notNeeded("rmiServerPort", "all of remote JMX goes through the one port");
    }
}
