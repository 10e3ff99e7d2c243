package io.waybill.simulation.invariant;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.message.Message;
import io.waybill.simulation.history.ExpectedCopy;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedConsumer;
import io.waybill.simulation.history.SimulationHistory;

/** What was settled comes again only if a restart came before the broker confirmed the settling. */
public record NothingSettledReturns(SimulationHistory history) implements HistoryObserver {

    @Override
    public void delivering(ObservedConsumer consumer, ExpectedCopy copy, Delivery delivery, Message message) {
        if (copy.confirmedAt != 0 || copy.settledAt > history.startedAt()) {
            throw new InvariantViolation(this, copy + " was settled and came again");
        }
        if (copy.sent.message.destination().isTopic()) {
            // A dead letter does not say which subscription it left.
            return;
        }
        for (ExpectedCopy other : copy.sent.copies) {
            if (other.sequence > copy.sequence && other.isDurable()) {
                throw new InvariantViolation(this, copy + " came again after it had moved on as " + other);
            }
            if (other.consumed && other.confirmedAt != 0) {
                throw new InvariantViolation(this, other + " was consumed and came again as " + copy);
            }
        }
    }
}
