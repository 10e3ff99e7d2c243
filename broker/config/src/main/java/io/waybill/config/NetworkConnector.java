package io.waybill.config;

import io.waybill.security.Secret;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Bridges that this broker opens to others.
 *
 * @param peers one bridge is kept to each
 * @param user who this broker logs in as over there
 */
public record NetworkConnector(
        String name,
        List<Peer> peers,
        @Nullable String user,
        @Nullable Secret password,
        BridgeRules rules) {

    /**
     * One other broker.
     *
     * @param addresses tried in turn; a {@code masterslave:} list gives several
     * @param firstDelayMs the pause before dialling again, which doubles with each failure up to {@code maxDelayMs}
     */
    public record Peer(List<Address> addresses, long firstDelayMs, long maxDelayMs) {}

    /**
     * Where a broker listens for OpenWire.
     *
     * @param inactivityMs how long the link may be silent before it counts as broken; 0 for ever
     */
    public record Address(String host, int port, boolean tls, boolean verifyHostName, long inactivityMs) {
        @Override
        public String toString() {
            return (tls ? "ssl://" : "tcp://") + (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
        }
    }
}
