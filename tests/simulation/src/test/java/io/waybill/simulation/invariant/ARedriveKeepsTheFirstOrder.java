package io.waybill.simulation.invariant;

import io.waybill.core.engine.Delivery;
import io.waybill.core.message.Message;
import io.waybill.simulation.history.Copy;
import io.waybill.simulation.history.History;
import io.waybill.simulation.history.Observer;
import io.waybill.simulation.history.Seat;

/** Dead letters go back in the order in which they were sent, as new and without their expiry. */
public record ARedriveKeepsTheFirstOrder(History history) implements Observer {

    @Override
    public void delivering(Seat seat, Copy copy, Delivery delivery, Message message) {
        if (!copy.redriven) {
            return;
        }
        if (message.expiresAtMs() != 0) {
            throw new Violation(this, copy + " still expires");
        }
        for (Copy other : copy.inbox.copiesOf(copy.group())) {

            if (other.redriven
                    && other.sequence + 1 == copy.sequence
                    && history.isOneRedrive(copy, other)
                    && copy.letter.precedes(other.letter)) {
                throw new Violation(this, copy + " went back after " + other);
            }
        }
    }
}
