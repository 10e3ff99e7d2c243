package io.waybill.config.settings;

import io.waybill.config.ConfigException;
import io.waybill.config.HttpAddress;
import io.waybill.config.Listener;
import io.waybill.config.Protocol;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An address to listen on, in ActiveMQ's form: {@code scheme://host:port?option=value&...}. It is not a {@link
 * java.net.URI}, which finds no host in a container's name such as {@code my_broker}.
 */
public final class AddressUri {

    private static final String MAX_FRAME = "wireFormat.maxFrameSize";
    private static final String MAX_CONNECTIONS = "maximumConnections";

    /** The options that {@link #toListener} applies. */
    public static final List<String> OPTIONS = List.of(MAX_FRAME, MAX_CONNECTIONS);

    public static final int MAX_PORT = 65_535;

    /** Only schemes that are plaintext in ActiveMQ too may ever be listed here. */
    private static final Map<String, Protocol> SERVED_SCHEMES = Map.of(
            "tcp",
            Protocol.OPENWIRE,
            "nio",
            Protocol.OPENWIRE,
            "stomp",
            Protocol.STOMP,
            "stomp+nio",
            Protocol.STOMP,
            "ws",
            Protocol.STOMP_WEBSOCKET);

    private static final Pattern SCHEME = Pattern.compile("([A-Za-z][A-Za-z0-9+]*):(?=[/(])");
    private static final Pattern FORM = Pattern.compile("(?:[A-Za-z0-9+]+://)?"
            + "(?:\\[(?<ipv6>[\\w:.%]+)]|(?<host>[\\w.-]+))(?::(?<port>\\d{1,9}))?/?(?:\\?(?<options>\\S*))?");

    private final Text text;
    private final Matcher parts;

    private AddressUri(Text text, Matcher parts) {
        this.text = text;
        this.parts = parts;
    }

    public static AddressUri parse(Text text) throws ConfigException {
        Matcher parts = FORM.matcher(text.value());
        if (!parts.matches()) {
            throw text.mustBe("an address such as " + schemeOf(text).orElse("tcp") + "://HOST:PORT");
        }
        return new AddressUri(text, parts);
    }

    public static Optional<String> schemeOf(Text uri) {
        Matcher scheme = SCHEME.matcher(uri.value());
        return scheme.lookingAt() ? Optional.of(scheme.group(1).toLowerCase(Locale.ROOT)) : Optional.empty();
    }

    /** Empty for a scheme that this version cannot serve. */
    public static Optional<Protocol> protocolOf(String scheme) {
        return Optional.ofNullable(SERVED_SCHEMES.get(scheme));
    }

    public Listener toListener(Protocol protocol) throws ConfigException {
        Optional<Text> frame = option(MAX_FRAME);
        Optional<Text> connections = option(MAX_CONNECTIONS);
        return new Listener(
                protocol,
                host(),
                port(protocol.defaultPort()),
                frame.isEmpty()
                        ? OptionalInt.empty()
                        : OptionalInt.of((int) Math.min(frame.get().asBytes(), Integer.MAX_VALUE)),
                connections.isEmpty()
                        ? OptionalInt.empty()
                        : OptionalInt.of(connections.get().asNumberFrom(1)));
    }

    public HttpAddress toHttpAddress() throws ConfigException {
        if (!options().isEmpty()) {
            throw text.mustBe("an address without options");
        }
        return new HttpAddress(host(), port(Settings.DEFAULT_HTTP.port()));
    }

    /** Which of {@link #OPTIONS} this is. As in ActiveMQ, most may also be written after {@code transport.}. */
    public static Optional<String> knownName(Text option) {
        return OPTIONS.stream()
                .filter(known -> withoutTransport(known).equalsIgnoreCase(withoutTransport(option.setting())))
                .findFirst();
    }

    public static String withoutTransport(String option) {
        return option.replaceFirst("^transport\\.", "");
    }

    private Optional<Text> option(String name) {
        return options().stream()
                .filter(option -> knownName(option).equals(Optional.of(name)))
                .reduce((earlier, later) -> later);
    }

    private String host() {
        return parts.group("ipv6") != null ? parts.group("ipv6") : parts.group("host");
    }

    private int port(int whenAbsent) throws ConfigException {
        int port = parts.group("port") == null ? whenAbsent : Integer.parseInt(parts.group("port"));
        if (port > MAX_PORT) {
            throw text.mustBe("an address with a port from 0 to " + MAX_PORT);
        }
        return port;
    }

    public List<Text> options() {
        List<Text> options = new ArrayList<>();
        String query = parts.group("options");
        for (String option : (query == null ? "" : query).split("&", -1)) {
            String[] pair = option.split("=", 2);
            if (!option.isEmpty()) {
                options.add(new Text(text.place(), pair[0], pair.length == 2 ? pair[1] : ""));
            }
        }
        return options;
    }
}
