package io.waybill.support.load;

import io.waybill.support.history.UnitOfWork;
import io.waybill.support.history.Violation.Kind;
import java.util.List;
import java.util.SplittableRandom;

/** A worker that is its own transaction manager: it remembers the branch that it left undecided, and recovers it. */
final class XaWorker extends Worker {
    private static final int ONE_PHASE_ODDS = 4;

    private enum Decision {
        NONE,
        COMMIT,
        ROLL_BACK
    }

    private final XaSession session;

    /** The branch that the broker may have as prepared, or null. */
    private UnitOfWork undecided;

    private Decision decision;

    XaWorker(Role role, XaSession session, LoadContext context, SplittableRandom random) {
        super(role, session, context, random);
        this.session = session;
    }

    @Override
    boolean settle(UnitOfWork work) throws Exception {
        if (work.isEmpty() || oneIn(ONE_PHASE_ODDS)) {
            return super.settle(work);
        }
        if (prepare(work)) {
            rest(context.pace().holdMs());
            // The client reconnects unasked, so only asking shows whether the branch has survived a fault.
            if (isPrepared()) {
                decide();
            }
            undecided = null;
        }
        return true;
    }

    @Override
    void abandon(UnitOfWork work) throws Exception {
        if (work.isEmpty()) {
            super.abandon(work);
        } else {
            prepare(work);
        }
    }

    @Override
    void failed(UnitOfWork work, Exception cause) {
        if (work == undecided && decision != Decision.ROLL_BACK) {
            history.noteFailedCall(work, cause);
        } else {
            super.failed(work, cause);
        }
    }

    @Override
    void recover() throws Exception {
        if (undecided == null) {
            return;
        }
        if (isPrepared()) {
            history.count("XA branches recovered", 1);
            decide();
        } else if (decision == Decision.COMMIT) {
            // Nothing but the commit that was asked for can have ended it.
            history.confirmed(undecided);
        }
        undecided = null;
    }

    private boolean prepare(UnitOfWork work) throws Exception {
        undecided = work;
        // A transaction manager rolls back what it does not know to be prepared.
        decision = Decision.ROLL_BACK;
        if (session.prepare()) {
            decision = Decision.NONE;
            return true;
        }
        // Read-only: the broker has found nothing to do, and the client takes its messages for consumed.
        history.asking(work);
        history.confirmed(work);
        undecided = null;
        return false;
    }

    private boolean isPrepared() throws Exception {
        List<String> found = session.recover().stream()
                .filter(branch -> branch.startsWith(name + "/"))
                .toList();
        boolean isThere = found.contains(undecided.name());
        if (found.size() > (isThere ? 1 : 0) || (!isThere && decision == Decision.NONE)) {
            history.report(Kind.WRONG_XA_BRANCH, "After " + undecided + " the prepared branches are " + found);
        }
        return isThere;
    }

    private void decide() throws Exception {
        if (decision == Decision.NONE) {
            decision = failsOnPurpose() ? Decision.ROLL_BACK : Decision.COMMIT;
        }
        if (decision == Decision.COMMIT) {
            history.asking(undecided);
            session.commit();
            history.confirmed(undecided);
        } else {
            history.rolledBack(undecided, "after its prepare");
            session.rollBack();
        }
    }
}
