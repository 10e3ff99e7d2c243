package io.waybill.simulation.invariant;

import io.waybill.core.message.Destination;
import io.waybill.core.state.BrokerState;
import io.waybill.simulation.history.Commit;
import io.waybill.simulation.history.Copy;
import io.waybill.simulation.history.History;
import io.waybill.simulation.history.Letter;
import io.waybill.simulation.history.Observer;

/** Of a commit, even one that got no answer, no part shows unless all its durable parts take effect. */
public record TransactionsAreAtomic(History history) implements Observer {

    @Override
    public void finished(BrokerState state) {
        for (Commit commit : history.commits) {
            Object done = firstDone(commit);
            Object undone = firstUndone(commit);
            if (done != null && undone != null) {
                throw new Violation(this, "a commit took effect for " + done + " and not for " + undone);
            }
        }
    }

    private Object firstDone(Commit commit) {
        for (Letter letter : commit.sent) {
            if (!letter.copies.isEmpty()) {
                return letter;
            }
        }
        for (Copy copy : commit.acknowledged) {
            if (copy.commit == commit && mustShow(copy.letter) && isLastOfItsLetter(copy)) {
                return copy;
            }
        }
        return null;
    }

    private Object firstUndone(Commit commit) {
        for (Letter letter : commit.sent) {
            if (letter.copies.isEmpty() && mustShow(letter)) {
                return letter;
            }
        }
        return commit.returned;
    }

    /** Whether it would be delivered somewhere in the end, if it were on its queue. */
    private boolean mustShow(Letter letter) {
        return letter.message.persistent()
                && !letter.dropped
                && letter.message.destination().kind() == Destination.Kind.QUEUE
                && !history.queue(letter.message.destination()).mayLoseUnseen();
    }

    private static boolean isLastOfItsLetter(Copy copy) {
        return copy.letter.copies.stream().allMatch(other -> other.sequence <= copy.sequence);
    }
}
