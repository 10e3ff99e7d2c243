package io.waybill.core.status;

import io.waybill.core.message.Destination;

/**
 * A queue or a topic, with its traffic since the broker started. A message arrives at a topic once, and is held by,
 * dispatched from and leaves each of its subscriptions.
 *
 * @param subscribers how many entries {@code Inspector.subscribers} has for it
 * @param forwarded how many messages other brokers have taken over, before the start too
 * @param sizes of the messages that arrived
 * @param staysMs how long each message that left, for whatever reason, had been here
 */
public record DestinationFigures(
        Destination destination,
        long depth,
        long inFlight,
        int consumers,
        int subscribers,
        int producers,
        long memoryBytes,
        long memoryLimitBytes,
        long diskBytes,
        long oldestStoredAtMs,
        boolean receivePaused,
        long dispatched,
        long expired,
        long forwarded,
        Spread sizes,
        Spread staysMs) {

    public long enqueued() {
        return sizes.count();
    }

    public long dequeued() {
        return staysMs.count();
    }
}
