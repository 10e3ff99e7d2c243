package io.waybill.simulation.invariant;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.message.Message;
import io.waybill.core.policy.Ordering;
import io.waybill.simulation.history.ExpectedCopy;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedConsumer;

/** Under strict order one message of a group is out at a time, and none follows a later one, whatever crashes. */
public record StrictGroupsGoOneByOne() implements HistoryObserver {

    @Override
    public void delivering(ObservedConsumer consumer, ExpectedCopy copy, Delivery delivery, Message message) {
        if (copy.backlog.policy.dispatch().ordering() != Ordering.STRICT || copy.group() == null) {
            return;
        }
        for (ExpectedCopy other : copy.backlog.copiesOf(copy.group())) {
            if (other.isSurelyHeld()) {
                throw new InvariantViolation(this, copy + " went out while " + other + " was unsettled");
            }
            if (copy.precedes(other)) {
                throw new InvariantViolation(this, copy + " came after " + other);
            }
        }
    }
}
