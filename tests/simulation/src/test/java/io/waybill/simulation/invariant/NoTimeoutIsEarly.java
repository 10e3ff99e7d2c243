package io.waybill.simulation.invariant;

import io.waybill.simulation.history.Observer;
import io.waybill.simulation.history.Seat;

/** A consumer is dropped as hung only if it has held a message for the whole ack-timeout. */
public record NoTimeoutIsEarly() implements Observer {

    @Override
    public void timedOut(Seat seat) {
        if (seat.longestHoldMs < seat.inbox.policy.failures().ackTimeoutMs()) {
            throw new Violation(this, seat + " was dropped after " + seat.longestHoldMs + " ms");
        }
    }
}
