package io.waybill.simulation.invariant;

import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedConsumer;

/** A consumer is dropped as hung only if it has held a message for the whole ack-timeout. */
public record NoTimeoutIsEarly() implements HistoryObserver {

    @Override
    public void timedOut(ObservedConsumer consumer) {
        if (consumer.longestHoldMs < consumer.backlog.policy.failures().ackTimeoutMs()) {
            throw new InvariantViolation(this, consumer + " was dropped after " + consumer.longestHoldMs + " ms");
        }
    }
}
