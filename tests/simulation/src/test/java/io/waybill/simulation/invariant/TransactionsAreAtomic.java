package io.waybill.simulation.invariant;

import io.waybill.core.message.Destination;
import io.waybill.core.state.BrokerState;
import io.waybill.simulation.history.ExpectedCopy;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedCommit;
import io.waybill.simulation.history.ObservedMessage;
import io.waybill.simulation.history.SimulationHistory;

/** Of a commit, even one that got no answer, no part shows unless all its durable parts take effect. */
public record TransactionsAreAtomic(SimulationHistory history) implements HistoryObserver {

    @Override
    public void finished(BrokerState state) {
        for (ObservedCommit commit : history.commits) {
            Object done = firstDone(commit);
            Object undone = firstUndone(commit);
            if (done != null && undone != null) {
                throw new InvariantViolation(this, "a commit took effect for " + done + " and not for " + undone);
            }
        }
    }

    private Object firstDone(ObservedCommit commit) {
        for (ObservedMessage sent : commit.sent) {
            if (!sent.copies.isEmpty()) {
                return sent;
            }
        }
        for (ExpectedCopy copy : commit.acknowledged) {
            if (copy.commit == commit && mustShow(copy.sent) && isLastOfItsMessage(copy)) {
                return copy;
            }
        }
        return null;
    }

    private Object firstUndone(ObservedCommit commit) {
        for (ObservedMessage sent : commit.sent) {
            if (sent.copies.isEmpty() && mustShow(sent)) {
                return sent;
            }
        }
        return commit.returned;
    }

    /** Whether it would be delivered somewhere in the end, if it were on its queue. */
    private boolean mustShow(ObservedMessage sent) {
        return sent.message.persistent()
                && !sent.dropped
                && !sent.skipped
                && sent.message.destination().kind() == Destination.Kind.QUEUE
                && !history.queue(sent.message.destination()).mayLoseUnseen();
    }

    private static boolean isLastOfItsMessage(ExpectedCopy copy) {
        return copy.sent.copies.stream().allMatch(other -> other.sequence <= copy.sequence);
    }
}
