package io.waybill.core.engine.runtime;

import io.waybill.core.state.Backlog;
import java.util.function.Predicate;

/** Starts scans of backlogs. */
public final class BacklogScans {

    private final WorkBudget work;
    private final MessageLoader loader;

    public BacklogScans(WorkBudget work, MessageLoader loader) {
        this.work = work;
        this.loader = loader;
    }

    /** Reads each message, and shows the visitor those that are wanted. */
    public void read(
            Backlog backlog, Predicate<BacklogCursor.Item> wanted, BacklogScan.Visitor visitor, Runnable done) {
        new BacklogScan(backlog, work, loader, wanted, visitor, done).start();
    }

    public void readAll(Backlog backlog, BacklogScan.Visitor visitor, Runnable done) {
        read(backlog, item -> true, visitor, done);
    }

    /** Shows the visitor each entry, without its message. */
    public void visitEntries(Backlog backlog, BacklogScan.Visitor visitor, Runnable done) {
        new BacklogScan(backlog, work, null, item -> true, visitor, done).start();
    }
}
