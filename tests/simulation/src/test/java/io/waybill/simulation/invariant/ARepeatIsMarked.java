package io.waybill.simulation.invariant;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.message.Message;
import io.waybill.simulation.history.ExpectedCopy;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedConsumer;

/** What an application may have seen is marked as redelivered, whatever crashed in between. */
public record ARepeatIsMarked() implements HistoryObserver {

    @Override
    public void delivering(ObservedConsumer consumer, ExpectedCopy copy, Delivery delivery, Message message) {
        if (copy.timesSeen > 0 && delivery.redeliveries() == 0) {
            throw new InvariantViolation(this, copy + " came again as new");
        }
    }
}
