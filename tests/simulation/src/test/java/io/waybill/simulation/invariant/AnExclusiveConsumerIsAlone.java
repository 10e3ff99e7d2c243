package io.waybill.simulation.invariant;

import io.waybill.core.engine.Delivery;
import io.waybill.core.message.Message;
import io.waybill.simulation.history.Copy;
import io.waybill.simulation.history.Observer;
import io.waybill.simulation.history.Seat;

/** A consumer gets nothing while an exclusive one that came before it, and that it does not outrank, is open. */
public record AnExclusiveConsumerIsAlone() implements Observer {

    @Override
    public void delivering(Seat seat, Copy copy, Delivery delivery, Message message) {
        for (Seat other : copy.inbox.seats) {
            boolean outranked =
                    seat.subscription.exclusive() && seat.subscription.priority() > other.subscription.priority();
            if (other.open && other.subscription.exclusive() && other.joinedAt < seat.joinedAt && !outranked) {
                throw new Violation(this, copy + " went to " + seat + " although " + other + " is exclusive");
            }
        }
    }
}
