package io.waybill.simulation.invariant;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.message.Message;
import io.waybill.simulation.history.ExpectedCopy;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedConsumer;

/** Under at-most-once, what an application may have seen does not come again. */
public record AtMostOnceNeverRepeats() implements HistoryObserver {

    @Override
    public void delivering(ObservedConsumer consumer, ExpectedCopy copy, Delivery delivery, Message message) {
        if (copy.backlog.policy.failures().atMostOnce() && copy.timesSeen > 0) {
            throw new InvariantViolation(this, copy + " came twice");
        }
    }
}
