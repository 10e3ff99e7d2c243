package io.waybill.simulation.invariant;

import io.waybill.core.engine.Delivery;
import io.waybill.core.message.Message;
import io.waybill.simulation.history.Copy;
import io.waybill.simulation.history.Observer;
import io.waybill.simulation.history.Seat;

/** Under at-most-once, what an application may have seen does not come again. */
public record AtMostOnceNeverRepeats() implements Observer {

    @Override
    public void delivering(Seat seat, Copy copy, Delivery delivery, Message message) {
        if (copy.inbox.policy.failures().atMostOnce() && copy.timesSeen > 0) {
            throw new Violation(this, copy + " came twice");
        }
    }
}
