package io.waybill.simulation.invariant;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.message.Message;
import io.waybill.simulation.history.ExpectedCopy;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.history.ObservedConsumer;

/** However often a message is sent, a backlog gets one copy of it. */
public record AResendIsStoredOnce() implements HistoryObserver {

    @Override
    public void delivering(ObservedConsumer consumer, ExpectedCopy copy, Delivery delivery, Message message) {
        for (ExpectedCopy other : copy.sent.copies) {
            if (other != copy && other.backlog == copy.backlog && isOriginal(copy) && isOriginal(other)) {
                throw new InvariantViolation(this, copy + " was stored before, as record " + other.sequence);
            }
        }
    }

    private static boolean isOriginal(ExpectedCopy copy) {
        return copy.backlog.kind != ObservedBacklog.Kind.DEAD_LETTERS && !copy.redriven;
    }
}
