package io.waybill.core.engine.queue;

import io.waybill.core.engine.runtime.Journal;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;

/**
 * Makes sure that whatever went out before a crash comes back marked as redelivered, at no extra sync a message.
 *
 * <p>A first delivery waits for its own record. For a new message that is free, since the record shares the message's
 * sync. While a backlog is drained at speed it would not be, so the log is told ahead how far dispatch may get, and
 * deliveries below that horizon do not wait. A restart marks all of them. The horizon is withdrawn when things slow.
 */
final class DispatchHorizon {

    /** Dispatching from the backlog in this many turns of one period is "at speed". */
    private static final int BUSY_TURNS = 8;

    private final Backlog backlog;
    private final Journal journal;
    private long durableHorizon;
    private long lastMove;
    private int turns;
    private long dispatched;
    private long dispatchedLastPeriod;

    DispatchHorizon(Backlog backlog, Journal journal) {
        this.backlog = backlog;
        this.journal = journal;
    }

    boolean covers(long position) {
        if (journal.isCommitted(lastMove)) {
            durableHorizon = backlog.horizon();
        }
        return position < durableHorizon;
    }

    /** One turn dispatched this many messages that were already on disk, up to this position. */
    void dispatched(int count, long highestPosition) {
        dispatched += count;
        long lookAhead = Math.max(dispatched, dispatchedLastPeriod);
        boolean busy = ++turns >= BUSY_TURNS || backlog.horizon() > 0;
        long wanted = Math.min(highestPosition + 1 + lookAhead, backlog.nextPosition());
        if (busy && wanted > backlog.horizon() && highestPosition + lookAhead / 2 >= backlog.horizon()) {
            move(wanted);
        }
    }

    void endPeriod() {
        if (turns < BUSY_TURNS) {
            withdraw();
        }
        dispatchedLastPeriod = dispatched;
        dispatched = 0;
        turns = 0;
    }

    void withdraw() {
        if (backlog.horizon() > 0) {
            durableHorizon = 0;
            move(0);
        }
    }

    private void move(long position) {
        Change moved = new Change.HorizonMoved(backlog.id(), position);
        lastMove = journal.write(LogRecord.BROKER, Reason.REQUESTED, moved).sequence();
    }
}
