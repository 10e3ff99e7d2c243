package io.waybill.simulation.invariant;

import io.waybill.core.engine.Delivery;
import io.waybill.core.message.Message;
import io.waybill.core.policy.Ordering;
import io.waybill.simulation.history.Copy;
import io.waybill.simulation.history.Observer;
import io.waybill.simulation.history.Seat;

/** Under strict order one message of a group is out at a time, and none follows a later one, whatever crashes. */
public record StrictGroupsGoOneByOne() implements Observer {

    @Override
    public void delivering(Seat seat, Copy copy, Delivery delivery, Message message) {
        if (copy.inbox.policy.dispatch().ordering() != Ordering.STRICT || copy.group() == null) {
            return;
        }
        for (Copy other : copy.inbox.copiesOf(copy.group())) {
            if (other.isSurelyHeld()) {
                throw new Violation(this, copy + " went out while " + other + " was unsettled");
            }
            if (copy.precedes(other)) {
                throw new Violation(this, copy + " came after " + other);
            }
        }
    }
}
