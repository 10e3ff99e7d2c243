package io.waybill.config.yaml;

import io.waybill.config.BridgeRules;
import io.waybill.config.ConfigException;
import io.waybill.config.NetworkConnector;
import io.waybill.config.settings.NetworkUri;
import io.waybill.config.settings.SettingText;
import io.waybill.config.tree.Scalar;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.HomeMap;
import io.waybill.security.Secret;
import java.util.ArrayList;
import java.util.List;

/** The connectors under {@code network}, and a destination's {@code replay}. */
final class NetworkSection {

    static final List<String> KEYS = List.of(
            "name",
            "uri",
            "user",
            "password",
            "duplex",
            "network-ttl",
            "message-ttl",
            "consumer-ttl",
            "conduit-subscriptions",
            "dynamic-only",
            "decrease-network-consumer-priority",
            "prefetch",
            "temporary-destinations",
            "static-only",
            "virtual-demand",
            "include",
            "include-statically",
            "exclude");

    private static final String DEFAULT_NAME = "NC";
    private static final int MAX_NAME_CHARS = 255;

    private NetworkSection() {}

    static List<NetworkConnector> read(SettingValue list) throws ConfigException {
        List<NetworkConnector> connectors = new ArrayList<>();
        for (SettingValue item : list.items()) {
            NetworkConnector connector = connector(item.section(KEYS));
            if (connectors.stream().anyMatch(earlier -> collide(earlier, connector))) {
                throw item.place()
                        .error("two network connectors to one address are named " + connector.name()
                                + "; give each a name of its own");
            }
            connectors.add(connector);
        }
        return connectors;
    }

    private static boolean collide(NetworkConnector one, NetworkConnector other) {
        return one.name().equals(other.name())
                && one.peers().stream()
                        .anyMatch(peer -> other.peers().stream()
                                .anyMatch(its -> its.addresses().equals(peer.addresses())));
    }

    private static NetworkConnector connector(Section entry) throws ConfigException {
        return new NetworkConnector(
                entry.read("name", NetworkSection::name).orElse(DEFAULT_NAME),
                entry.require("uri", NetworkSection::peers),
                entry.read("user", SettingValue::name).orElse(null),
                entry.read("password", SettingValue::secret).map(Secret::new).orElse(null),
                rules(entry));
    }

    private static String name(SettingValue value) throws ConfigException {
        if (value.text().asName().length() > MAX_NAME_CHARS) {
            throw value.place().error("name is longer than " + MAX_NAME_CHARS + " characters");
        }
        return value.text().value();
    }

    private static List<NetworkConnector.Peer> peers(SettingValue value) throws ConfigException {
        NetworkUri uri = NetworkUri.parse(value.expanded());
        if (!uri.unknownSchemes().isEmpty()) {
            throw value.place()
                    .error("a network connector cannot use "
                            + uri.unknownSchemes().get(0)
                            + ":; list tcp:// or ssl:// addresses in static:(...) or masterslave:(...)");
        }
        if (!uri.unknownOptions().isEmpty()) {
            throw value.place()
                    .error("unknown option '" + uri.unknownOptions().get(0) + "'; the options are "
                            + String.join(", ", NetworkUri.OPTIONS));
        }
        return uri.peers();
    }

    private static BridgeRules rules(Section entry) throws ConfigException {
        BridgeRules usual = BridgeRules.DEFAULT;
        int ttl = entry.read("network-ttl", NetworkSection::ttl).orElse(usual.messageTtl());
        return new BridgeRules(
                entry.read("duplex", SettingValue::isTrue).orElse(usual.duplex()),
                entry.read("message-ttl", NetworkSection::ttl).orElse(ttl),
                entry.read("consumer-ttl", NetworkSection::ttl).orElse(ttl),
                entry.read("conduit-subscriptions", SettingValue::isTrue).orElse(usual.conduit()),
                entry.read("dynamic-only", SettingValue::isTrue).orElse(usual.dynamicOnly()),
                entry.read("decrease-network-consumer-priority", SettingValue::isTrue)
                        .orElse(usual.decreasePriority()),
                entry.read("prefetch", value -> value.expanded().asNumberFrom(1))
                        .orElse(usual.prefetch()),
                entry.read("temporary-destinations", SettingValue::isTrue).orElse(usual.temporaries()),
                entry.read("static-only", SettingValue::isTrue).orElse(usual.staticOnly()),
                entry.read("virtual-demand", SettingValue::isTrue).orElse(usual.virtualDemand()),
                entry.read("include", NetworkSection::destinations).orElse(List.of()),
                entry.read("include-statically", NetworkSection::destinations).orElse(List.of()),
                entry.read("exclude", NetworkSection::destinations).orElse(List.of()));
    }

    private static int ttl(SettingValue value) throws ConfigException {
        return value.is("unlimited") || value.is("-1")
                ? BridgeRules.ANY_DISTANCE
                : value.expanded().asNumberFrom(0);
    }

    /** Patterns of queues, or of topics if they start with {@code topic://}. */
    private static List<Destination> destinations(SettingValue list) throws ConfigException {
        List<Destination> destinations = new ArrayList<>();
        for (SettingText name : list.eachName(name -> name)) {
            Destination.Kind kind =
                    name.value().startsWith("topic://") ? Destination.Kind.TOPIC : Destination.Kind.QUEUE;
            SettingText bare = name.with(name.value().replaceFirst("^(queue|topic)://", ""));
            for (DestinationPattern pattern : new SettingValue(list.setting(), new Scalar(bare)).patterns()) {
                destinations.add(new Destination(kind, pattern.toString()));
            }
        }
        return destinations;
    }

    /** One broker, several, or none. */
    static List<String> homes(SettingValue value) throws ConfigException {
        if (value.namesNone()) {
            return List.of();
        }
        List<String> homes = value.eachName(SettingText::asName);
        if (homes.isEmpty() || homes.size() > HomeMap.MAX_HOMES) {
            throw value.place().error("home must name from 1 to " + HomeMap.MAX_HOMES + " brokers, or be none");
        }
        for (String home : homes) {
            if (homes.indexOf(home) != homes.lastIndexOf(home)) {
                throw value.place().error("home names the broker '" + home + "' twice");
            }
            if (home.equals(SystemQueues.ALL_HOMES) || home.equalsIgnoreCase("none")) {
                throw value.place().error("home cannot name a broker '" + home + "'");
            }
        }
        return homes;
    }

    /** True, false, or how long to wait first. */
    static long replayDelayMs(SettingValue value) throws ConfigException {
        SettingText text = value.expanded();
        if (!text.value().isEmpty() && Character.isDigit(text.value().charAt(0))) {
            return text.asMillis();
        }
        return value.isTrue() ? 0 : DestinationPolicy.UNLIMITED;
    }
}
