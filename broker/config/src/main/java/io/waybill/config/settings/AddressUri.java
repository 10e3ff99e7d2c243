package io.waybill.config.settings;

import io.waybill.config.ConfigException;
import io.waybill.config.HttpAddress;
import io.waybill.config.ListenerConfig;
import io.waybill.config.MqttOptions;
import io.waybill.config.NodeAddress;
import io.waybill.config.Protocol;
import io.waybill.config.ProtocolOptions;
import io.waybill.security.TlsOptions;
import io.waybill.security.TlsOptions.ClientAuth;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An address to listen on, in ActiveMQ's form: {@code scheme://host:port?option=value&...}. It is not a {@link
 * java.net.URI}, which finds no host in a container's name such as {@code my_broker}.
 */
public final class AddressUri {

    public static final String LINK_STEALING = "allowLinkStealing";
    public static final String UPDATE_CLIENTS = "updateClusterClients";

    private static final String MAX_FRAME = "wireFormat.maxFrameSize";
    private static final String MAX_CONNECTIONS = "maximumConnections";

    private static final String AUTO_PROTOCOLS = "auto.protocols";
    private static final String DETECTION_TIMEOUT = "protocolDetectionTimeOut";
    private static final String OPENWIRE_INACTIVITY = "wireFormat.maxInactivityDuration";
    private static final String STOMP_HEART_BEAT = "transport.defaultHeartBeat";
    private static final String STOMP_GRACE = "transport.hbGracePeriodMultiplier";
    private static final String AMQP_MESSAGE = "wireFormat.amqp.maxFrameSize";
    private static final String AMQP_OPEN_TIMEOUT = "wireFormat.connectAttemptTimeout";
    private static final String AMQP_FRAME = "wireFormat.maxAmqpFrameSize";
    private static final String AMQP_IDLE_TIMEOUT = "wireFormat.idleTimeout";
    private static final String AMQP_CREDIT = "transport.producerCredit";
    private static final String MQTT_KEEP_ALIVE = "transport.defaultKeepAlive";
    private static final String MQTT_PREFETCH = "transport.activeMQSubscriptionPrefetch";
    private static final String MQTT_DOLLAR_TOPICS = "transport.publishDollarTopics";
    private static final String MQTT_STRATEGY = "transport.subscriptionStrategy";
    private static final String DEFAULT_STRATEGY = "mqtt-default-subscriptions";
    private static final String VIRTUAL_STRATEGY = "mqtt-virtual-topic-subscriptions";

    /** As {@code auto.protocols} names them. */
    private static final Map<String, Protocol> DETECTABLE =
            Map.of("default", Protocol.OPENWIRE, "stomp", Protocol.STOMP, "amqp", Protocol.AMQP, "mqtt", Protocol.MQTT);

    private static final String NEED_CLIENT_AUTH = "needClientAuth";
    private static final String WANT_CLIENT_AUTH = "wantClientAuth";
    private static final String PROTOCOLS = "transport.enabledProtocols";
    private static final String CIPHER_SUITES = "transport.enabledCipherSuites";

    /** The options that mean something only after a scheme with TLS. */
    public static final List<String> TLS_OPTIONS =
            List.of(NEED_CLIENT_AUTH, WANT_CLIENT_AUTH, PROTOCOLS, CIPHER_SUITES);

    /** The options that {@link #toListener} applies. */
    public static final List<String> OPTIONS = Stream.concat(
                    Stream.of(
                            MAX_FRAME,
                            MAX_CONNECTIONS,
                            LINK_STEALING,
                            UPDATE_CLIENTS,
                            AUTO_PROTOCOLS,
                            DETECTION_TIMEOUT,
                            OPENWIRE_INACTIVITY,
                            STOMP_HEART_BEAT,
                            STOMP_GRACE,
                            AMQP_MESSAGE,
                            AMQP_FRAME,
                            AMQP_OPEN_TIMEOUT,
                            AMQP_IDLE_TIMEOUT,
                            AMQP_CREDIT,
                            MQTT_KEEP_ALIVE,
                            MQTT_PREFETCH,
                            MQTT_DOLLAR_TOPICS,
                            MQTT_STRATEGY),
                    TLS_OPTIONS.stream())
            .toList();

    /** Whether ActiveMQ uses NIO makes no difference to a client. */
    private static final Pattern NIO = Pattern.compile("(?<=^stomp|^amqp|^mqtt|^auto)\\+nio|^nio\\+(?=ssl)");

    private static final Pattern SCHEME = Pattern.compile("([A-Za-z][A-Za-z0-9+]*):(?=[/(])");
    private static final Pattern FORM = Pattern.compile("(?:[A-Za-z0-9+]+://)?"
            + "(?:\\[(?<ipv6>[\\w:.%]+)]|(?<host>[\\w.-]+))(?::(?<port>\\d{1,9}))?/?(?:\\?(?<options>\\S*))?");

    private final SettingText text;
    private final Matcher parts;

    private AddressUri(SettingText text, Matcher parts) {
        this.text = text;
        this.parts = parts;
    }

    public static AddressUri parse(SettingText text) throws ConfigException {
        Matcher parts = FORM.matcher(text.value());
        if (!parts.matches()) {
            throw text.mustBe("an address such as " + schemeOf(text).orElse("tcp") + "://HOST:PORT");
        }
        return new AddressUri(text, parts);
    }

    public static Optional<String> schemeOf(SettingText uri) {
        Matcher scheme = SCHEME.matcher(uri.value());
        return scheme.lookingAt() ? Optional.of(scheme.group(1).toLowerCase(Locale.ROOT)) : Optional.empty();
    }

    /** Empty for a scheme that this version cannot serve. */
    public static Optional<Protocol> protocolOf(String scheme) {
        String plain = withoutNio(scheme);
        return Stream.of(Protocol.values())
                .filter(protocol ->
                        protocol.scheme().equals(plain) || protocol.tlsScheme().equals(plain))
                .findFirst();
    }

    private static String withoutNio(String scheme) {
        return scheme.equals("nio") ? "tcp" : NIO.matcher(scheme).replaceFirst("");
    }

    public static boolean hasTls(String scheme) {
        return protocolOf(scheme)
                        .filter(protocol -> protocol.tlsScheme().equals(withoutNio(scheme)))
                        .isPresent()
                || scheme.equals("https");
    }

    public ListenerConfig toListener(Protocol protocol) throws ConfigException {
        return new ListenerConfig(
                protocol,
                host(),
                port(protocol.defaultPort()),
                bytes(MAX_FRAME),
                number(MAX_CONNECTIONS, 1),
                tlsOptions(),
                new ProtocolOptions(
                        detected(),
                        number(DETECTION_TIMEOUT, 0),
                        bytes(AMQP_MESSAGE),
                        bytes(AMQP_FRAME),
                        number(AMQP_OPEN_TIMEOUT, 0),
                        number(AMQP_IDLE_TIMEOUT, 0),
                        number(AMQP_CREDIT, 1),
                        mqtt(),
                        isTrue(LINK_STEALING),
                        isTrue(UPDATE_CLIENTS),
                        number(OPENWIRE_INACTIVITY, 0),
                        stompHeartBeat(),
                        stompGraceFactor()));
    }

    private Optional<String> stompHeartBeat() throws ConfigException {
        Optional<SettingText> value = option(STOMP_HEART_BEAT);
        if (value.isPresent() && !value.get().value().matches("\\d{1,9},\\d{1,9}")) {
            throw value.get().mustBe("two numbers of milliseconds, as in 10000,0");
        }
        return value.map(SettingText::value);
    }

    private double stompGraceFactor() throws ConfigException {
        Optional<SettingText> value = option(STOMP_GRACE);
        return value.isPresent() ? value.get().asFactor() : 1;
    }

    private MqttOptions mqtt() throws ConfigException {
        Optional<SettingText> strategy = option(MQTT_STRATEGY);
        String name = strategy.map(SettingText::value).orElse(DEFAULT_STRATEGY);
        if (!name.equals(DEFAULT_STRATEGY) && !name.equals(VIRTUAL_STRATEGY)) {
            throw strategy.orElseThrow().mustBe(DEFAULT_STRATEGY + " or " + VIRTUAL_STRATEGY);
        }
        // To ActiveMQ, a prefetch below 1 means its default.
        int prefetch = number(MQTT_PREFETCH, -1).orElse(0);
        return new MqttOptions(
                number(MQTT_KEEP_ALIVE, 0).orElse(0),
                prefetch < 1 ? OptionalInt.empty() : OptionalInt.of(prefetch),
                option(MQTT_DOLLAR_TOPICS).isEmpty() || isTrue(MQTT_DOLLAR_TOPICS),
                name.equals(VIRTUAL_STRATEGY));
    }

    private OptionalInt bytes(String name) throws ConfigException {
        Optional<SettingText> value = option(name);
        return value.isEmpty()
                ? OptionalInt.empty()
                : OptionalInt.of((int) Math.min(value.get().asBytes(), Integer.MAX_VALUE));
    }

    private OptionalInt number(String name, int least) throws ConfigException {
        Optional<SettingText> value = option(name);
        return value.isEmpty()
                ? OptionalInt.empty()
                : OptionalInt.of(value.get().asNumberFrom(least));
    }

    private List<Protocol> detected() throws ConfigException {
        Optional<SettingText> value = option(AUTO_PROTOCOLS);
        if (value.isEmpty()) {
            return ProtocolOptions.DEFAULT.detected();
        }
        List<String> names = names(AUTO_PROTOCOLS);
        if (!DETECTABLE.keySet().containsAll(names)) {
            throw value.get().mustBe("some of default (which is OpenWire), stomp, amqp and mqtt");
        }
        return names.stream().map(DETECTABLE::get).distinct().sorted().toList();
    }

    /** Of an option's value, the protocols that can be told apart. Empty if it is not {@code auto.protocols}. */
    public static Optional<String> detectableIn(SettingText option) {
        return knownName(option)
                .filter(AUTO_PROTOCOLS::equals)
                .map(unused -> Stream.of(option.value().split(",", -1))
                        .flatMap(name -> name.equals("all")
                                ? DETECTABLE.keySet().stream().sorted()
                                : Stream.of(name))
                        .filter(DETECTABLE::containsKey)
                        .collect(Collectors.joining(",")));
    }

    public HttpAddress toHttpAddress() throws ConfigException {
        TlsOptions tls = tlsOptions();
        if (!options().stream()
                .allMatch(option ->
                        knownName(option).filter(TLS_OPTIONS::contains).isPresent())) {
            throw text.mustBe(
                    tls == null
                            ? "an address without options"
                            : "an address with no options but " + String.join(", ", TLS_OPTIONS));
        }
        return new HttpAddress(host(), port(ConfigBuilder.DEFAULT_HTTP.port()), tls);
    }

    public InetSocketAddress toSocketAddress(int defaultPort) throws ConfigException {
        return InetSocketAddress.createUnresolved(host(), port(defaultPort));
    }

    private @Nullable TlsOptions tlsOptions() throws ConfigException {
        if (!hasTls(schemeOf(text).orElse(""))) {
            for (String name : TLS_OPTIONS) {
                if (option(name).isPresent()) {
                    throw text.place()
                            .error(
                                    name
                                            + " needs a scheme with TLS: ssl, stomp+ssl, amqp+ssl, mqtt+ssl, auto+ssl, wss or https");
                }
            }
            return null;
        }
        ClientAuth unlessNeeded = isTrue(WANT_CLIENT_AUTH) ? ClientAuth.WANTED : ClientAuth.NONE;
        return new TlsOptions(
                isTrue(NEED_CLIENT_AUTH) ? ClientAuth.NEEDED : unlessNeeded, names(PROTOCOLS), names(CIPHER_SUITES));
    }

    private boolean isTrue(String name) throws ConfigException {
        Optional<SettingText> value = option(name);
        return value.isPresent() && value.get().asBoolean();
    }

    /** An empty list is refused, since it would mean the opposite of what it says: all that the JVM allows. */
    private List<String> names(String name) throws ConfigException {
        Optional<SettingText> value = option(name);
        if (value.isPresent() && !value.get().value().matches("[\\w.]+(,[\\w.]+)*+,?")) {
            throw value.get().mustBe("names with commas between them");
        }
        return value.map(list -> List.of(list.value().split(","))).orElse(List.of());
    }

    /** Which of {@link #OPTIONS} this is. As in ActiveMQ, most may also be written after {@code transport.}. */
    public static Optional<String> knownName(SettingText option) {
        return OPTIONS.stream()
                .filter(known -> plainName(known).equalsIgnoreCase(plainName(option.setting())))
                .findFirst();
    }

    /** On an {@code auto://} connector, ActiveMQ has AMQP's options after {@code wireFormat.amqp.} too. */
    public static String plainName(String option) {
        return option.replaceFirst("^(transport\\.|auto\\.(?=protocolDetection))", "")
                .replaceFirst("^wireFormat\\.amqp\\.(?!maxFrameSize)", "wireFormat.")
                .replaceFirst("^wireFormat\\.(?=producerCredit|transformer)", "");
    }

    private Optional<SettingText> option(String name) {
        return options().stream()
                .filter(option -> knownName(option).equals(Optional.of(name)))
                .reduce((earlier, later) -> later);
    }

    private String host() {
        return parts.group("ipv6") != null ? parts.group("ipv6") : parts.group("host");
    }

    private int port(int whenAbsent) throws ConfigException {
        int port = parts.group("port") == null ? whenAbsent : Integer.parseInt(parts.group("port"));
        if (port > NodeAddress.MAX_PORT) {
            throw text.mustBe("an address with a port from 0 to " + NodeAddress.MAX_PORT);
        }
        return port;
    }

    public List<SettingText> options() {
        return text.options(parts.group("options"));
    }
}
