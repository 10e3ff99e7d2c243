package io.waybill.simulation.invariant;

import io.waybill.core.message.Destination;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Ledger;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.MessageCopy;
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.history.ObservedMessage;
import io.waybill.simulation.history.SimulationHistory;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * A confirmed persistent message is consumed from every inbox that it was meant for, or as a dead letter. Any other is
 * at least delivered, unless it expires or the broker restarts. Only as many may be missing as the ledger says were skipped by an
 * operator or dropped under at-most-once.
 */
public record NothingConfirmedIsLost(SimulationHistory history) implements HistoryObserver {

    @Override
    public void finished(BrokerState state) {
        Map<Destination, Long> excuses = excuses(state);
        for (ObservedMessage letter : history.letters) {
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

    private void check(ObservedMessage letter, Map<Destination, Long> excuses) {
        long deadLetters = count(letter, copy -> copy.inbox.kind == ObservedBacklog.Kind.DEAD_LETTERS && copy.consumed);
        for (ObservedBacklog inbox : history.inboxes) {
            boolean lost = inbox.isMeantFor(letter) && isMissing(letter, inbox) && --deadLetters < 0;
            if (lost && (!inbox.mayLoseUnseen() || excuses.merge(inbox.destination, -1L, Long::sum) < 0)) {
                throw new InvariantViolation(this, letter + " was confirmed and is missing from " + inbox);
            }
        }
    }

    private boolean isMissing(ObservedMessage letter, ObservedBacklog inbox) {
        if (inbox.keeps(letter)) {
            return count(letter, copy -> copy.inbox == inbox && copy.consumed) == 0;
        }
        return letter.firstSentAt > history.startedAt()
                && !letter.expires()
                && count(letter, copy -> copy.inbox == inbox) == 0;
    }

    private static long count(ObservedMessage letter, Predicate<MessageCopy> which) {
        return letter.copies.stream().filter(which).count();
    }
}
