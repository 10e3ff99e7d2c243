package io.waybill.compatibility.history;

import java.time.Instant;

/**
 * A message in an application's hands.
 *
 * @param inbox the queue or durable subscription that it came from
 * @param intact whether its body was the one sent
 * @param settlement the transaction or acknowledgement that was to consume it
 */
record Delivery(
        String inbox,
        String consumer,
        Letter letter,
        boolean redelivered,
        boolean intact,
        Attempt settlement,
        long atMs) {

    @Override
    public String toString() {
        return "%s to %s at %s (%s, settlement %s)"
                .formatted(
                        letter, consumer, Instant.ofEpochMilli(atMs), redelivered ? "marked" : "unmarked", settlement);
    }
}
