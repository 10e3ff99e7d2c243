package io.waybill.config;

import io.waybill.security.TlsOptions;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * A socket on which the broker accepts messaging clients.
 *
 * @param host a name or an address; an IPv6 address has no brackets
 * @param port 0 takes a free port
 * @param maxFrameBytes the largest frame to accept, if not the protocol's default
 * @param maxConnections how many clients may be connected through it at once, if there is a limit
 * @param tls null for a plain listener
 */
public record ListenerConfig(
        Protocol protocol,
        String host,
        int port,
        OptionalInt maxFrameBytes,
        OptionalInt maxConnections,
        @Nullable TlsOptions tls,
        ProtocolOptions options) {

    public ListenerConfig(Protocol protocol, String host, int port) {
        this(protocol, host, port, OptionalInt.empty(), OptionalInt.empty(), null, ProtocolOptions.DEFAULT);
    }

    /** The same listener on another address. */
    public ListenerConfig at(String otherHost, int otherPort) {
        return new ListenerConfig(protocol, otherHost, otherPort, maxFrameBytes, maxConnections, tls, options);
    }

    public List<Protocol> served() {
        return protocol == Protocol.AUTO ? options.detected() : List.of(protocol);
    }

    /** Of the URIs that its clients connect to. */
    public List<String> schemes() {
        return served().stream().map(this::schemeOf).toList();
    }

    private String schemeOf(Protocol spoken) {
        return tls == null ? spoken.scheme() : spoken.tlsScheme();
    }

    /** As it was configured, for messages. */
    public String address() {
        return schemeOf(protocol) + "://" + host + ":" + port;
    }
}
