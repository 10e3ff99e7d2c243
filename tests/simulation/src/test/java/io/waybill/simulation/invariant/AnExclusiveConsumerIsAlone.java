package io.waybill.simulation.invariant;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.message.Message;
import io.waybill.simulation.history.ExpectedCopy;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedConsumer;

/** A consumer gets nothing while an exclusive one that came before it, and that it does not outrank, is open. */
public record AnExclusiveConsumerIsAlone() implements HistoryObserver {

    @Override
    public void delivering(ObservedConsumer consumer, ExpectedCopy copy, Delivery delivery, Message message) {
        for (ObservedConsumer other : copy.backlog.consumers) {
            boolean outranked = consumer.subscription.exclusive()
                    && consumer.subscription.priority() > other.subscription.priority();
            if (other.open && other.subscription.exclusive() && other.joinedAt < consumer.joinedAt && !outranked) {
                throw new InvariantViolation(
                        this, copy + " went to " + consumer + " although " + other + " is exclusive");
            }
        }
    }
}
