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
        for (ObservedBacklog backlog : history.backlogs) {
            if (backlog.goneSince != ObservedBacklog.NOT_YET
                    && !state.backlogs().of(backlog.destination).isEmpty()) {
                throw new InvariantViolation(this, backlog + " is still there");
            }
        }
        for (ObservedMessage sent : history.sentMessages) {
            Destination destination = sent.message.destination();
            if (destination.isTemporary()
                    && sent.confirmedAt != 0
                    && sent.firstSentAt > history.queue(destination).goneSince) {
                throw new InvariantViolation(this, sent + " was accepted after its queue had gone");
            }
        }
    }
}
