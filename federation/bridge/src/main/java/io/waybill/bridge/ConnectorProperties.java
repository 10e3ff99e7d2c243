package io.waybill.bridge;

import io.waybill.bridge.link.RemoteBroker;
import io.waybill.config.BridgeRules;
import io.waybill.core.message.Destination;
import io.waybill.openwire.OpenWireProtocol;
import io.waybill.openwire.codec.PeerFrame.Hello;
import io.waybill.openwire.codec.WireFormat;
import io.waybill.transport.LoginFrames.Login;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.Properties;

/**
 * A connector as the dialling broker describes it, under Classic's names. The other builds a duplex bridge's way back
 * from this.
 *
 * @param wantsDurables whether it is to be told of offline durable subscribers
 * @param login with which the way back of a duplex bridge logs in, where Classic is at either end
 */
record ConnectorProperties(String connector, BridgeRules rules, RemoteBroker peer, boolean wantsDurables, Login login) {

    /** Its value is the newest version of Waybill's extensions that the broker speaks. Classic ignores it. */
    private static final String EXTENSIONS = "waybillExtensions";

    private static final String MAX_FRAME = "waybillMaxFrameBytes";
    private static final int MAX_NAME_CHARS = 255;

    static String write(String connector, String brokerName, BridgeRules rules, Login login) {
        var properties = new Properties();
        properties.setProperty(EXTENSIONS, String.valueOf(WireFormat.NEWEST_EXTENSIONS));
        properties.setProperty(MAX_FRAME, String.valueOf(OpenWireProtocol.DEFAULT_MAX_FRAME_BYTES));
        properties.setProperty("name", connector);
        properties.setProperty("brokerName", brokerName);
        properties.setProperty("duplex", String.valueOf(rules.duplex()));
        properties.setProperty("messageTTL", String.valueOf(rules.messageTtl()));
        properties.setProperty("consumerTTL", String.valueOf(rules.consumerTtl()));
        properties.setProperty("conduitSubscriptions", String.valueOf(rules.conduit()));
        properties.setProperty("dynamicOnly", String.valueOf(rules.dynamicOnly()));
        properties.setProperty("decreaseNetworkConsumerPriority", String.valueOf(rules.decreasePriority()));
        properties.setProperty("prefetchSize", String.valueOf(rules.prefetch()));
        properties.setProperty("bridgeTempDestinations", String.valueOf(rules.temporaries()));
        properties.setProperty("staticBridge", String.valueOf(rules.staticOnly()));
        properties.setProperty("useVirtualDestSubs", String.valueOf(rules.virtualDemand()));
        put(properties, "dynamicallyIncludedDestinations", rules.included());
        put(properties, "staticallyIncludedDestinations", rules.staticallyIncluded());
        put(properties, "excludedDestinations", rules.excluded());
        if (login.user() != null) {
            properties.setProperty("userName", login.user());
        }
        if (login.password() != null) {
            properties.setProperty("password", login.password());
        }
        var text = new ByteArrayOutputStream();
        try {
            properties.store(text, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString(StandardCharsets.ISO_8859_1);
    }

    private static void put(Properties properties, String key, List<Destination> destinations) {
        if (!destinations.isEmpty()) {
            properties.setProperty(key, destinations.toString());
        }
    }

    /** Throws {@link IllegalArgumentException} if it is malformed. */
    static ConnectorProperties read(Hello hello) {
        var properties = new Properties();
        try {
            properties.load(new StringReader(Objects.requireNonNullElse(hello.properties(), "")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        String connector = properties.getProperty("name", "NC");
        if (Math.max(connector.length(), hello.brokerName().length()) > MAX_NAME_CHARS) {
            throw new IllegalArgumentException("a name is longer than " + MAX_NAME_CHARS + " characters");
        }
        BridgeRules usual = BridgeRules.DEFAULT;
        int ttl = number(properties, "networkTTL", usual.messageTtl());
        var rules = new BridgeRules(
                hello.duplex(),
                number(properties, "messageTTL", ttl),
                number(properties, "consumerTTL", ttl),
                flag(properties, "conduitSubscriptions", usual.conduit()),
                flag(properties, "dynamicOnly", usual.dynamicOnly()),
                flag(properties, "decreaseNetworkConsumerPriority", usual.decreasePriority()),
                Math.max(1, number(properties, "prefetchSize", usual.prefetch())),
                flag(properties, "bridgeTempDestinations", usual.temporaries()),
                flag(properties, "staticBridge", usual.staticOnly()),
                flag(properties, "useVirtualDestSubs", usual.virtualDemand()),
                destinations(properties, "dynamicallyIncludedDestinations"),
                destinations(properties, "staticallyIncludedDestinations"),
                destinations(properties, "excludedDestinations"));
        boolean byWaybill = properties.containsKey(EXTENSIONS);
        return new ConnectorProperties(
                connector,
                rules,
                new RemoteBroker(
                        hello.brokerId(),
                        hello.brokerName(),
                        number(properties, EXTENSIONS, 0),
                        number(properties, MAX_FRAME, Integer.MAX_VALUE)),
                byWaybill || flag(properties, "syncDurableSubs", false),
                new Login(properties.getProperty("userName"), properties.getProperty("password")));
    }

    private static boolean flag(Properties properties, String key, boolean otherwise) {
        return Boolean.parseBoolean(properties.getProperty(key, String.valueOf(otherwise)));
    }

    private static int number(Properties properties, String key, int otherwise) {
        return Integer.parseInt(properties.getProperty(key, String.valueOf(otherwise)));
    }

    /** As in {@code [queue://orders, topic://prices?forceDurable=true]}. */
    private static List<Destination> destinations(Properties properties, String key) {
        String list = properties.getProperty(key, "").replaceAll("^\\[|]$|\\?[^,\\]]*", "");
        return Destination.queue(list + ",").parts();
    }
}
