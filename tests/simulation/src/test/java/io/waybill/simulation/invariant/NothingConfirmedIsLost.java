package io.waybill.simulation.invariant;

import io.waybill.core.message.Destination;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Ledger;
import io.waybill.simulation.history.Copy;
import io.waybill.simulation.history.History;
import io.waybill.simulation.history.Inbox;
import io.waybill.simulation.history.Letter;
import io.waybill.simulation.history.Observer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * A confirmed persistent message is consumed from every inbox that it was meant for, or as a dead letter. Any other is
 * at least delivered, unless it expires or the broker restarts. Only as many may be missing as the ledger says were skipped by an
 * operator or dropped under at-most-once.
 */
public record NothingConfirmedIsLost(History history) implements Observer {

    @Override
    public void finished(BrokerState state) {
        Map<Destination, Long> excuses = excuses(state);
        for (Letter letter : history.letters) {
            if (letter.confirmedAt != 0 && !letter.dropped) {
                check(letter, excuses);
            }
        }
    }

    private static Map<Destination, Long> excuses(BrokerState state) {
        Map<Destination, Long> excuses = new HashMap<>();
        for (Backlog backlog : state.backlogs().all()) {
            for (Ledger.Line line : backlog.ledger().lines()) {
                if (line.reason() == Reason.PURGED || line.reason() == Reason.NOT_REDELIVERED) {
                    excuses.merge(backlog.definition().destination(), line.count(), Long::sum);
                }
            }
        }
        return excuses;
    }

    private void check(Letter letter, Map<Destination, Long> excuses) {
        long deadLetters = count(letter, copy -> copy.inbox.kind == Inbox.Kind.DEAD_LETTERS && copy.consumed);
        for (Inbox inbox : history.inboxes) {
            boolean lost = inbox.isMeantFor(letter) && isMissing(letter, inbox) && --deadLetters < 0;
            if (lost && (!inbox.mayLoseUnseen() || excuses.merge(inbox.destination, -1L, Long::sum) < 0)) {
                throw new Violation(this, letter + " was confirmed and is missing from " + inbox);
            }
        }
    }

    private boolean isMissing(Letter letter, Inbox inbox) {
        if (inbox.keeps(letter)) {
            return count(letter, copy -> copy.inbox == inbox && copy.consumed) == 0;
        }
        return letter.firstSentAt > history.startedAt()
                && !letter.expires()
                && count(letter, copy -> copy.inbox == inbox) == 0;
    }

    private static long count(Letter letter, Predicate<Copy> which) {
        return letter.copies.stream().filter(which).count();
    }
}
