package io.waybill.simulation.invariant;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.message.Message;
import io.waybill.simulation.history.ExpectedCopy;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedConsumer;
import io.waybill.simulation.history.SimulationHistory;

/** Dead letters go back in the order in which they were sent, as new and without their expiry. */
public record ARedriveKeepsTheFirstOrder(SimulationHistory history) implements HistoryObserver {

    @Override
    public void delivering(ObservedConsumer consumer, ExpectedCopy copy, Delivery delivery, Message message) {
        if (!copy.redriven) {
            return;
        }
        if (message.expiresAtMs() != 0) {
            throw new InvariantViolation(this, copy + " still expires");
        }
        for (ExpectedCopy other : copy.backlog.copiesOf(copy.group())) {

            if (other.redriven
                    && other.sequence + 1 == copy.sequence
                    && history.isOneRedrive(copy, other)
                    && copy.sent.precedes(other.sent)) {
                throw new InvariantViolation(this, copy + " went back after " + other);
            }
        }
    }
}
