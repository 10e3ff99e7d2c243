package io.waybill.simulation.invariant;

import io.waybill.core.message.Destination;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Ledger;
import io.waybill.simulation.history.ExpectedCopy;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.history.ObservedMessage;
import io.waybill.simulation.history.SimulationHistory;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * A confirmed persistent message is consumed from every backlog that it was meant for, or as a dead letter. Any other is
 * at least delivered, unless it expires or the broker restarts. Only as many may be missing as the ledger says were skipped by an
 * operator or dropped under at-most-once. A damaged message may be missing only if an operator has skipped it.
 */
public record NothingConfirmedIsLost(SimulationHistory history) implements HistoryObserver {

    @Override
    public void finished(BrokerState state) {
        Map<Destination, Long> excuses = excuses(state);
        for (ObservedMessage sent : history.sentMessages) {
            if (sent.confirmedAt != 0 && !sent.dropped && !(sent.damaged && sent.skipped)) {
                check(sent, excuses);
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

    private void check(ObservedMessage sent, Map<Destination, Long> excuses) {
        long deadLetters = count(sent, copy -> copy.backlog.kind == ObservedBacklog.Kind.DEAD_LETTERS && copy.consumed);
        for (ObservedBacklog backlog : history.backlogs) {
            boolean lost = backlog.isMeantFor(sent) && isMissing(sent, backlog) && --deadLetters < 0;
            if (lost && (!backlog.mayLoseUnseen() || excuses.merge(backlog.destination, -1L, Long::sum) < 0)) {
                throw new InvariantViolation(this, sent + " was confirmed and is missing from " + backlog);
            }
        }
    }

    private boolean isMissing(ObservedMessage sent, ObservedBacklog backlog) {
        if (backlog.keeps(sent)) {
            return count(sent, copy -> copy.backlog == backlog && copy.consumed) == 0;
        }
        return sent.firstSentAt > history.startedAt()
                && !sent.expires()
                && count(sent, copy -> copy.backlog == backlog) == 0;
    }

    private static long count(ObservedMessage sent, Predicate<ExpectedCopy> which) {
        return sent.copies.stream().filter(which).count();
    }
}
