package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.Listener;
import io.waybill.config.Protocol;
import io.waybill.config.settings.AddressUri;
import io.waybill.config.settings.Settings;
import io.waybill.config.settings.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Turns each {@code <transportConnector>} into a listener, or into a warning that it stays closed. */
final class TransportConnectors {

    /** The stock file's value, and tuning of ActiveMQ's own threads. */
    private static final Set<String> NOT_NEEDED_OPTIONS =
            Set.of("maximumConnections=1000", "transport.closeAsync=false", "transport.closeAsync=true");

    private TransportConnectors() {}

    static void read(Element broker, Placeholders placeholders, Settings settings) throws ConfigException {
        List<Listener> listeners = new ArrayList<>();
        boolean listsItsOwn = false;
        for (Element list : broker.children("transportConnectors")) {
            for (Element connector : list.children("transportConnector")) {
                Optional<Text> uri = placeholders.attribute(connector, "uri");
                if (uri.isPresent()) {
                    listsItsOwn = true;
                    listener(uri.get(), settings).ifPresent(listeners::add);
                } else {
                    settings.warn(connector.place(), connector + " has no uri, so it is ignored");
                }
            }
        }
        if (listsItsOwn) {
            settings.listeners(listeners);
        }
    }

    private static Optional<Listener> listener(Text text, Settings settings) throws ConfigException {
        String scheme = AddressUri.schemeOf(text).orElseThrow(() -> text.mustBe("an address such as tcp://HOST:PORT"));
        Optional<Protocol> protocol = AddressUri.protocolOf(scheme);
        if (protocol.isEmpty()) {
            settings.warn(
                    text.place(), scheme + ":// is not supported in this version, so this connector stays closed");
            return Optional.empty();
        }
        // A long uri is often wrapped, which XML turns into spaces.
        String unwrapped = text.value().replaceAll("\\s*([?&])\\s*", "$1");
        AddressUri uri = AddressUri.parse(new Text(text.place(), text.setting(), unwrapped));
        for (Text option : uri.unusedOptions()) {
            if (!NOT_NEEDED_OPTIONS.contains(option.setting() + "=" + option.value())) {
                settings.warn(text.place(), "the connector option " + option.setting() + Leftovers.IGNORED);
            }
        }
        return Optional.of(uri.toListener(protocol.get()));
    }
}
