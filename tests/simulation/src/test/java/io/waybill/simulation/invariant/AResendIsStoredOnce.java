package io.waybill.simulation.invariant;

import io.waybill.core.engine.Delivery;
import io.waybill.core.message.Message;
import io.waybill.simulation.history.Copy;
import io.waybill.simulation.history.Inbox;
import io.waybill.simulation.history.Observer;
import io.waybill.simulation.history.Seat;

/** However often a message is sent, an inbox gets one copy of it. */
public record AResendIsStoredOnce() implements Observer {

    @Override
    public void delivering(Seat seat, Copy copy, Delivery delivery, Message message) {
        for (Copy other : copy.letter.copies) {
            if (other != copy && other.inbox == copy.inbox && isOriginal(copy) && isOriginal(other)) {
                throw new Violation(this, copy + " was stored before, as record " + other.sequence);
            }
        }
    }

    private static boolean isOriginal(Copy copy) {
        return copy.inbox.kind != Inbox.Kind.DEAD_LETTERS && !copy.redriven;
    }
}
