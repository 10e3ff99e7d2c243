package io.waybill.simulation.invariant;

import io.waybill.core.engine.Delivery;
import io.waybill.core.message.Message;
import io.waybill.simulation.history.Copy;
import io.waybill.simulation.history.History;
import io.waybill.simulation.history.Observer;
import io.waybill.simulation.history.Seat;

/** What was settled comes again only if a restart came before the broker confirmed the settling. */
public record NothingSettledReturns(History history) implements Observer {

    @Override
    public void delivering(Seat seat, Copy copy, Delivery delivery, Message message) {
        if (copy.confirmedAt != 0 || copy.settledAt > history.startedAt()) {
            throw new Violation(this, copy + " was settled and came again");
        }
        if (message.destination().isTopic()) {
            // A dead letter does not say which subscription it left.
            return;
        }
        for (Copy other : copy.letter.copies) {
            if (other.sequence > copy.sequence && other.isDurable()) {
                throw new Violation(this, copy + " came again after it had moved on as " + other);
            }
            if (other.consumed && other.confirmedAt != 0) {
                throw new Violation(this, other + " was consumed and came again as " + copy);
            }
        }
    }
}
