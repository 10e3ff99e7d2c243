package io.waybill.simulation.invariant;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.message.Message;
import io.waybill.simulation.history.ExpectedCopy;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.history.ObservedConsumer;
import io.waybill.simulation.history.ObservedRejection;
import io.waybill.simulation.history.SimulationHistory;

/**
 * No message goes out while an earlier one from the same producer, which its consumer could have had, waits in its
 * group. A subscription has one consumer, so without retries or damage its messages that have no group are in order too.
 */
public record EachGroupIsInOrder(SimulationHistory history) implements HistoryObserver {

    @Override
    public void delivering(ObservedConsumer consumer, ExpectedCopy copy, Delivery delivery, Message message) {
        ObservedBacklog backlog = copy.backlog;
        boolean ordered = copy.group() != null
                || (backlog.destination.isTopic()
                        && !copy.sent.damaged
                        && backlog.policy.failures().retry() == null);
        if (!ordered || backlog.kind == ObservedBacklog.Kind.DEAD_LETTERS) {
            return;
        }
        long waitingSince = waitingSince(copy);
        for (ExpectedCopy other : backlog.copiesOf(copy.group())) {
            if (other.lastDeliveredAt > waitingSince && copy.precedes(other) && copy.sent.matches(other.lastSelector)) {
                throw new InvariantViolation(this, other + " overtook " + copy);
            }
        }
    }

    private long waitingSince(ExpectedCopy copy) {
        if (copy.lastDeliveredAt == 0 && !copy.backlog.operatorRemoved) {
            return 0;
        }
        // What was already on its way to the consumer that rejected it has left by the time of the answer.
        ObservedRejection failure = copy.lastFailure();
        long back = failure == null ? copy.releasedAt : failure.confirmedAt == 0 ? Long.MAX_VALUE : failure.confirmedAt;
        // A restart can bring back what was settled.
        return Math.max(back, history.startedAt());
    }
}
