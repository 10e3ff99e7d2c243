package io.waybill.config.xml;

import static io.waybill.config.settings.AddressUri.LINK_STEALING;
import static io.waybill.config.settings.AddressUri.UPDATE_CLIENTS;

import io.waybill.config.ConfigException;
import io.waybill.config.Protocol;
import io.waybill.config.settings.AddressUri;
import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SettingVerdict;
import io.waybill.config.tree.Mapping;
import java.util.Optional;
import java.util.StringJoiner;

/** Turns each {@code <transportConnector>} into a listener, or into a warning that it stays closed. */
final class TransportConnectors {

    private static final String ALWAYS_STEALS = "an MQTT client always takes over from another with its client id";

    private TransportConnectors() {}

    static void translate(Element broker, Mapping yaml) throws ConfigException {
        for (Element connector : broker.at("transportConnectors/transportConnector")) {
            if (!connector.sets("uri")) {
                connector.unsupported("it has no uri, so it is left out");
                continue;
            }
            if (!yaml.has("listeners")) {
                // A file whose connectors all stay closed must not get the default ones.
                yaml.put("listeners", "none");
            }
            if (!connector.isTrue("autoStart", true)) {
                connector.notNeeded("it stays closed, as its autoStart says");
                continue;
            }
            warnOfNetwork(broker, connector);
            Optional<SettingText> uri = connector.take("uri");
            if (uri.isPresent()) {
                listener(connector, uri.get())
                        .ifPresent(listener -> yaml.list("listeners").add(listener));
            }
        }
    }

    private static void warnOfNetwork(Element broker, Element connector) throws ConfigException {
        if (connector.isTrue(UPDATE_CLIENTS, false) && broker.sets("networkConnectors")) {
            connector.remark(
                    connector.place(),
                    SettingVerdict.WARNING,
                    "clients are not told of the brokers of a network",
                    "list those in each client's failover: URL");
        }
    }

    private static Optional<SettingText> listener(Element connector, SettingText written) throws ConfigException {
        String scheme =
                AddressUri.schemeOf(written).orElseThrow(() -> written.mustBe("an address such as tcp://HOST:PORT"));
        if (AddressUri.protocolOf(scheme).isEmpty()) {
            connector.unsupported("Waybill does not serve " + scheme + "://, so this connector stays closed");
            return Optional.empty();
        }
        connector.applied("uri", "listeners");
        boolean mqtt = AddressUri.protocolOf(scheme).equals(Optional.of(Protocol.MQTT));
        if (mqtt) {
            connector.judge(LINK_STEALING, ofLinkStealing(connector.isTrue(LINK_STEALING, true)), ALWAYS_STEALS);
        } else if (connector.isTrue(LINK_STEALING, false)) {
            connector.unsupported(
                    LINK_STEALING, "it does nothing here, in ActiveMQ too; add ?allowLinkStealing=true to the uri");
        }
        // A long uri is often wrapped, which XML turns into spaces.
        String unwrapped = scheme + written.value().substring(scheme.length()).replaceAll("\\s*([?&,])\\s*", "$1");
        StringJoiner options = new StringJoiner("&", "?", "").setEmptyValue("");
        if (connector.isTrue(UPDATE_CLIENTS, false)) {
            options.add(UPDATE_CLIENTS + "=true");
        }
        connector.applied(UPDATE_CLIENTS, "the listener's option of that name, which tells of a cluster's nodes");
        for (SettingText option : AddressUri.parse(written.with(unwrapped)).options()) {
            String subject = "the option " + option.setting();
            Optional<String> known = AddressUri.knownName(option);
            Optional<String> detectable = AddressUri.detectableIn(option);
            if (known.filter(AddressUri.TLS_OPTIONS::contains).isPresent() && !AddressUri.hasTls(scheme)) {
                connector.remark(option.place(), SettingVerdict.UNSUPPORTED, subject, "it has no effect without TLS");
            } else if (AddressUri.plainName(option.setting()).equals("verifyHostName")) {
                judgeHostNameCheck(connector, option, subject);
            } else if (detectable
                    .filter(served -> !served.equals(option.value()))
                    .isPresent()) {
                connector.remark(
                        option.place(),
                        SettingVerdict.UNSUPPORTED,
                        subject,
                        "only OpenWire, STOMP, AMQP and MQTT are served");
                if (detectable.get().isEmpty()) {
                    return Optional.empty();
                }
                options.add(known.orElseThrow() + "=" + detectable.get());
            } else if (AddressUri.plainName(option.setting()).equals("transformer")) {
                judgeTransformer(connector, option, subject);
            } else if (mqtt && AddressUri.plainName(option.setting()).equals(LINK_STEALING)) {
                connector.remark(option.place(), ofLinkStealing(option.asBoolean()), subject, ALWAYS_STEALS);
            } else if (known.isPresent()) {
                options.add(known.get() + "=" + option.value());
                connector.remark(option.place(), SettingVerdict.APPLIED, subject, "");
            } else {
                Optional<String> why =
                        IgnorableSettings.reason("uri", AddressUri.plainName(option.setting()), option.value());
                connector.remark(
                        option.place(),
                        why.isPresent() ? SettingVerdict.NOT_NEEDED : SettingVerdict.UNSUPPORTED,
                        subject,
                        why.orElse(UnusedSettings.NO_EFFECT));
            }
        }
        return Optional.of(written.with(unwrapped.replaceFirst("\\?.*", "") + options));
    }

    private static SettingVerdict ofLinkStealing(boolean allowed) {
        return allowed ? SettingVerdict.NOT_NEEDED : SettingVerdict.UNSUPPORTED;
    }

    /** With any but {@code jms}, ActiveMQ gives other protocols' consumers the whole encoded AMQP message as bytes. */
    private static void judgeTransformer(Element connector, SettingText option, String subject) {
        connector.remark(
                option.place(),
                option.value().equalsIgnoreCase("jms") ? SettingVerdict.NOT_NEEDED : SettingVerdict.UNSUPPORTED,
                subject,
                "AMQP consumers get a message unchanged, and all others get it converted");
    }

    /** On a connector it makes ActiveMQ match each client's certificate with the host that it comes from. */
    private static void judgeHostNameCheck(Element connector, SettingText option, String subject)
            throws ConfigException {
        if (option.asBoolean()) {
            connector.remark(option.place(), SettingVerdict.REFUSED, subject, UnusedSettings.GUARDS_ACCESS);
        } else {
            connector.remark(option.place(), SettingVerdict.NOT_NEEDED, subject, "clients' host names are not checked");
        }
    }
}
