package io.waybill.simulation.invariant;

import io.waybill.core.engine.Delivery;
import io.waybill.core.message.Message;
import io.waybill.simulation.history.Copy;
import io.waybill.simulation.history.Observer;
import io.waybill.simulation.history.Seat;

/** No message is with two consumers at once, and neither are two messages of a group. */
public record EachGroupHasOneHolder() implements Observer {

    @Override
    public void delivering(Seat seat, Copy copy, Delivery delivery, Message message) {
        if (copy.isSurelyHeld()) {
            throw new Violation(this, copy + " went to " + seat + " while " + copy.holder + " held it");
        }
        if (copy.group() == null) {
            return;
        }
        for (Copy other : copy.inbox.copiesOf(copy.group())) {
            if (other.isSurelyHeld() && other.holder != seat) {
                throw new Violation(this, copy + " went to " + seat + " while " + other.holder + " held " + other);
            }
        }
    }
}
