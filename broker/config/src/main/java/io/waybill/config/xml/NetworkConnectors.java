package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.NetworkUri;
import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SettingVerdict;
import io.waybill.config.tree.Mapping;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Turns network connectors into entries of {@code network}, and a policy's bridge filter into {@code replay}. */
final class NetworkConnectors {

    private static final List<Map.Entry<String, String>> SWITCHES = List.of(
            Map.entry("duplex", "duplex"),
            Map.entry("conduitSubscriptions", "conduit-subscriptions"),
            Map.entry("dynamicOnly", "dynamic-only"),
            Map.entry("decreaseNetworkConsumerPriority", "decrease-network-consumer-priority"),
            Map.entry("bridgeTempDestinations", "temporary-destinations"),
            Map.entry("staticBridge", "static-only"),
            Map.entry("useVirtualDestSubs", "virtual-demand"));

    private static final List<Map.Entry<String, String>> TTLS = List.of(
            Map.entry("networkTTL", "network-ttl"),
            Map.entry("messageTTL", "message-ttl"),
            Map.entry("consumerTTL", "consumer-ttl"));

    private static final List<Map.Entry<String, String>> LISTS = List.of(
            Map.entry("dynamicallyIncludedDestinations", "include"),
            Map.entry("staticallyIncludedDestinations", "include-statically"),
            Map.entry("excludedDestinations", "exclude"));

    private static final Map<String, String> IGNORABLE = Map.of(
            "alwaysSyncSend", "every message is confirmed, and none waits for the one before",
            "dispatchAsync", "dispatch never waits for a bridge",
            "advisoryPrefetchSize", "advisories are never held back",
            "advisoryAckPercentage", "advisories are never held back",
            "checkDuplicateMessagesOnDuplex", "duplicates are always recognised",
            "suppressDuplicateTopicSubscriptions", "a topic's message is delivered once, by however many ways it comes",
            "syncDurableSubs", "Waybill brokers always compare their durable subscriptions",
            "gcDestinationViews", "a bridge keeps nothing for a destination without demand",
            "gcSweepTime", "a bridge keeps nothing for a destination without demand");

    private NetworkConnectors() {}

    static void translate(Element broker, Mapping yaml) throws ConfigException {
        // Classic's default. It stands before the policy entries, so that they win.
        Mapping everyQueue = yaml.list("destinations").addMapping(broker.place());
        everyQueue.put("queue", ">");
        everyQueue.put("replay", "false");
        for (Element connector : broker.at("networkConnectors/networkConnector")) {
            if (!connector.isTrue("autoStart", true)) {
                connector.notNeeded("no bridge is made, as its autoStart says");
                continue;
            }
            Optional<SettingText> uri = uri(connector);
            if (uri.isPresent()) {
                Mapping entry = yaml.list("network").addMapping(connector.place());
                entry.put("name", connector.take("name"));
                entry.put("uri", uri);
                login(connector, entry);
                rules(connector, entry);
                connector.applied("network");
            }
        }
    }

    private static Optional<SettingText> uri(Element connector) throws ConfigException {
        Optional<SettingText> text =
                connector.take("uri").filter(uri -> !uri.value().isBlank());
        if (text.isEmpty()) {
            connector.unsupported("it has no uri, so no bridge is made");
            return text;
        }
        NetworkUri uri = NetworkUri.parse(text.get());
        if (!uri.unknownSchemes().isEmpty()) {
            connector.unsupported(uri.unknownSchemes().get(0)
                    + ": is not supported, so no bridge is made; list the brokers in static:(...)");
            return Optional.empty();
        }
        for (String option : uri.unknownOptions()) {
            boolean ignorable = option.matches("useExponentialBackOff|maxReconnectAttempts|randomize|keepAlive");
            connector.remark(
                    text.get().place(),
                    ignorable ? SettingVerdict.NOT_NEEDED : SettingVerdict.UNSUPPORTED,
                    "the option " + option,
                    ignorable ? "a bridge always reconnects, trying its addresses in order" : UnusedSettings.NO_EFFECT);
        }
        return Optional.of(uri.withoutUnknownOptions());
    }

    /** Classic's bridge also logs in to its own broker, which one of Waybill's need not. */
    private static void login(Element connector, Mapping entry) {
        boolean separate = connector.sets("remoteUserName");
        entry.put(
                "user",
                connector
                        .take(separate ? "remoteUserName" : "userName")
                        .filter(user -> !user.value().isBlank()));
        connector.secret(separate ? "remotePassword" : "password").ifPresent(secret -> entry.put("password", secret));
        if (separate) {
            List.of("userName", "password")
                    .forEach(local -> connector.notNeeded(local, "a bridge does not log in to its own broker"));
        }
    }

    private static void rules(Element connector, Mapping entry) throws ConfigException {
        for (Map.Entry<String, String> setting : SWITCHES) {
            if (connector.sets(setting.getKey())) {
                entry.put(setting.getValue(), String.valueOf(connector.isTrue(setting.getKey(), false)));
            }
        }
        for (Map.Entry<String, String> setting : TTLS) {
            if (connector.sets(setting.getKey())) {
                int ttl = connector.number(setting.getKey(), Integer.MIN_VALUE, 1);
                entry.put(setting.getValue(), ttl < 0 ? "unlimited" : String.valueOf(ttl));
            }
        }
        entry.put("prefetch", connector.take("prefetchSize"));
        for (Map.Entry<String, String> setting : LISTS) {
            for (Element list : connector.children(setting.getKey())) {
                for (Element destination : list.children()) {
                    DestinationNames.of(destination).forEach(entry.list(setting.getValue())::add);
                }
            }
        }
        IGNORABLE.forEach(connector::notNeeded);
    }

    /** For a policy entry's {@code <networkBridgeFilterFactory>}. */
    static void replay(Element factory, Mapping keys) throws ConfigException {
        if (factory.name().equals("conditionalNetworkBridgeFilterFactory")) {
            Optional<SettingText> delay = factory.millis("replayDelay");
            boolean replays = factory.isTrue("replayWhenNoConsumers", false);
            keys.put("replay", replays ? delay.map(SettingText::value).orElse("true") : "false");
            factory.applied("replay");
        }
    }
}
