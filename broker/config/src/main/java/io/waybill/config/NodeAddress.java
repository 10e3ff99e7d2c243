package io.waybill.config;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a node of a cluster talks to the others. An IPv6 {@code host} has no brackets. */
public record NodeAddress(String host, int port) {
    private static final Pattern FORM =
            Pattern.compile("(?:([A-Za-z0-9][A-Za-z0-9.-]{0,252})|\\[([0-9A-Fa-f:.]{2,45})]):(\\d{1,5})");
    public static final int MAX_PORT = 65_535;

    /** Empty unless it is HOST:PORT. */
    public static Optional<NodeAddress> parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        String host = parts.group(1) != null ? parts.group(1) : parts.group(2);
        int port = Integer.parseInt(parts.group(3));
        return port == 0 || port > MAX_PORT ? Optional.empty() : Optional.of(new NodeAddress(host, port));
    }

    public boolean isWildcard() {
        return host.matches("0\\.0\\.0\\.0|[0:]{2,}");
    }

    /** No name is looked up, so that a file gets the same verdict on every machine. */
    public boolean isLoopback() {
        return host.matches("(?i)localhost|127(\\.\\d{1,3}){3}|[0:]*:0*1");
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
