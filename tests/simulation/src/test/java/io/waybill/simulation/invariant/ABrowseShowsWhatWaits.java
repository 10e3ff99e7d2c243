package io.waybill.simulation.invariant;

import io.waybill.simulation.history.Browse;
import io.waybill.simulation.history.History;
import io.waybill.simulation.history.Inbox;
import io.waybill.simulation.history.Letter;
import io.waybill.simulation.history.Observer;
import java.util.HashSet;
import java.util.Set;

/** A browse shows, once each, what matches and was on the queue at its start. What leaves meanwhile may be left out. */
public record ABrowseShowsWhatWaits(History history) implements Observer {

    @Override
    public void browsed(Browse browse) {
        Set<Letter> shown = new HashSet<>();
        for (Letter letter : browse.shown()) {
            if (!shown.add(letter) || !letter.matches(browse.selector()) || !mayHaveBeenThere(letter, browse)) {
                throw new Violation(this, letter + " should not have been shown");
            }
        }
        for (Letter letter : history.letters) {
            if (letter.matches(browse.selector()) && wasThereThroughout(letter, browse) && !shown.contains(letter)) {
                throw new Violation(this, letter + " was not shown");
            }
        }
    }

    private static boolean mayHaveBeenThere(Letter letter, Browse browse) {
        return browse.inbox().isMeantFor(letter)
                && letter.chances > 0
                && letter.firstSentAt < browse.startedAt()
                && letter.copies.stream()
                        .noneMatch(copy ->
                                copy.consumed && copy.confirmedAt != 0 && copy.confirmedAt < browse.startedAt());
    }

    private static boolean wasThereThroughout(Letter letter, Browse browse) {
        Inbox inbox = browse.inbox();
        return inbox.isMeantFor(letter)
                && inbox.keeps(letter)
                && letter.wasConfirmedBefore(browse.startedAt())
                && !letter.dropped
                && !letter.expires()
                && !inbox.mayLoseUnseen()
                && letter.copies.isEmpty();
    }
}
