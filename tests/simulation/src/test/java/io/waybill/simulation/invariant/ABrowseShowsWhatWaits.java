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
        for (ObservedMessage letter : browse.shown()) {
            if (!shown.add(letter) || !letter.matches(browse.selector()) || !mayHaveBeenThere(letter, browse)) {
                throw new InvariantViolation(this, letter + " should not have been shown");
            }
        }
        for (ObservedMessage letter : history.letters) {
            if (letter.matches(browse.selector()) && wasThereThroughout(letter, browse) && !shown.contains(letter)) {
                throw new InvariantViolation(this, letter + " was not shown");
            }
        }
    }

    private static boolean mayHaveBeenThere(ObservedMessage letter, ObservedBrowse browse) {
        return browse.inbox().isMeantFor(letter)
                && letter.chances > 0
                && letter.firstSentAt < browse.startedAt()
                && letter.copies.stream()
                        .noneMatch(copy ->
                                copy.consumed && copy.confirmedAt != 0 && copy.confirmedAt < browse.startedAt());
    }

    private static boolean wasThereThroughout(ObservedMessage letter, ObservedBrowse browse) {
        ObservedBacklog inbox = browse.inbox();
        return inbox.isMeantFor(letter)
                && inbox.keeps(letter)
                && letter.wasConfirmedBefore(browse.startedAt())
                && !letter.dropped
                && !letter.expires()
                && !inbox.mayLoseUnseen()
                && letter.copies.isEmpty();
    }
}
