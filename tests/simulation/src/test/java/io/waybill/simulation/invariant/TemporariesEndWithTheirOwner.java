package io.waybill.simulation.invariant;

import io.waybill.core.message.Destination;
import io.waybill.core.state.BrokerState;
import io.waybill.simulation.history.History;
import io.waybill.simulation.history.Inbox;
import io.waybill.simulation.history.Letter;
import io.waybill.simulation.history.Observer;

/** A temporary queue that was deleted, or whose connection ended, takes nothing more and leaves nothing behind. */
public record TemporariesEndWithTheirOwner(History history) implements Observer {

    @Override
    public void finished(BrokerState state) {
        for (Inbox inbox : history.inboxes) {
            if (inbox.goneSince != Inbox.NOT_YET
                    && !state.backlogs().of(inbox.destination).isEmpty()) {
                throw new Violation(this, inbox + " is still there");
            }
        }
        for (Letter letter : history.letters) {
            Destination destination = letter.message.destination();
            if (destination.isTemporary()
                    && letter.confirmedAt != 0
                    && letter.firstSentAt > history.queue(destination).goneSince) {
                throw new Violation(this, letter + " was accepted after its queue had gone");
            }
        }
    }
}
