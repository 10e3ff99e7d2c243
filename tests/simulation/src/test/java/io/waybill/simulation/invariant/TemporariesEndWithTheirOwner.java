package io.waybill.simulation.invariant;

import io.waybill.core.message.Destination;
import io.waybill.core.state.BrokerState;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.history.ObservedMessage;
import io.waybill.simulation.history.SimulationHistory;

/** A temporary queue that was deleted, or whose connection ended, takes nothing more and leaves nothing behind. */
public record TemporariesEndWithTheirOwner(SimulationHistory history) implements HistoryObserver {

    @Override
    public void finished(BrokerState state) {
        for (ObservedBacklog inbox : history.inboxes) {
            if (inbox.goneSince != ObservedBacklog.NOT_YET
                    && !state.backlogs().of(inbox.destination).isEmpty()) {
                throw new InvariantViolation(this, inbox + " is still there");
            }
        }
        for (ObservedMessage letter : history.letters) {
            Destination destination = letter.message.destination();
            if (destination.isTemporary()
                    && letter.confirmedAt != 0
                    && letter.firstSentAt > history.queue(destination).goneSince) {
                throw new InvariantViolation(this, letter + " was accepted after its queue had gone");
            }
        }
    }
}
