package io.waybill.simulation.invariant;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.message.Message;
import io.waybill.simulation.history.ExpectedCopy;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedConsumer;

/** No message is with two consumers at once, and neither are two messages of a group. */
public record EachGroupHasOneHolder() implements HistoryObserver {

    @Override
    public void delivering(ObservedConsumer consumer, ExpectedCopy copy, Delivery delivery, Message message) {
        if (copy.isSurelyHeld()) {
            throw new InvariantViolation(this, copy + " went to " + consumer + " while " + copy.holder + " held it");
        }
        if (copy.group() == null) {
            return;
        }
        for (ExpectedCopy other : copy.backlog.copiesOf(copy.group())) {
            if (other.isSurelyHeld() && other.holder != consumer) {
                throw new InvariantViolation(
                        this, copy + " went to " + consumer + " while " + other.holder + " held " + other);
            }
        }
    }
}
