package io.waybill.simulation.invariant;

import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.history.ObservedBrowse;
import io.waybill.simulation.history.ObservedMessage;
import io.waybill.simulation.history.SimulationHistory;
import java.util.HashSet;
import java.util.Set;

/** A browse shows, once each, what matches and was on the queue at its start. What leaves meanwhile may be left out. */
public record ABrowseShowsWhatWaits(SimulationHistory history) implements HistoryObserver {

    @Override
    public void browsed(ObservedBrowse browse) {
        Set<ObservedMessage> shown = new HashSet<>();
        for (ObservedMessage sent : browse.shown()) {
            if (!shown.add(sent) || !sent.matches(browse.selector()) || !mayHaveBeenThere(sent, browse)) {
                throw new InvariantViolation(this, sent + " should not have been shown");
            }
        }
        for (ObservedMessage sent : history.sentMessages) {
            if (sent.matches(browse.selector()) && wasThereThroughout(sent, browse) && !shown.contains(sent)) {
                throw new InvariantViolation(this, sent + " was not shown");
            }
        }
    }

    private static boolean mayHaveBeenThere(ObservedMessage sent, ObservedBrowse browse) {
        return browse.backlog().isMeantFor(sent)
                && sent.chances > 0
                && sent.firstSentAt < browse.startedAt()
                && sent.copies.stream()
                        .noneMatch(copy ->
                                copy.consumed && copy.confirmedAt != 0 && copy.confirmedAt < browse.startedAt());
    }

    private static boolean wasThereThroughout(ObservedMessage sent, ObservedBrowse browse) {
        ObservedBacklog backlog = browse.backlog();
        return backlog.isMeantFor(sent)
                && backlog.keeps(sent)
                && sent.wasConfirmedBefore(browse.startedAt())
                && !sent.dropped
                && !sent.damaged
                && !sent.expires()
                && !backlog.mayLoseUnseen()
                && sent.copies.isEmpty();
    }
}
