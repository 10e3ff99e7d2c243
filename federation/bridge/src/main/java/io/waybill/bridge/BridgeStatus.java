package io.waybill.bridge;

import org.jspecify.annotations.Nullable;

/**
 * One bridge: an address of one of this broker's connectors, or another broker's connector that has dialled in.
 *
 * @param name the connector's name
 * @param peerName the other broker's name, as last known
 * @param sinceMs when it came up or went down
 * @param sent messages that the peer has confirmed since this broker started
 * @param received messages from the peer since this broker started, duplicates included
 * @param backlog messages that wait on this broker in the queues and subscriptions that the bridge serves
 * @param duplicates how many of those received were recognised and left out
 * @param subscriptions how many it has on this broker for the peer
 */
public record BridgeStatus(
        String name,
        String address,
        @Nullable String peerName,
        boolean peerIsWaybill,
        Direction direction,
        boolean up,
        long sinceMs,
        long sent,
        long received,
        long backlog,
        @Nullable String lastError,
        long lastErrorAtMs,
        long duplicates,
        int subscriptions) {

    /** Which way messages flow, seen from this broker. */
    public enum Direction {
        OUT,
        IN,
        BOTH
    }
}
