package io.waybill.core.engine.runtime;

import io.waybill.core.state.Backlog;
import java.util.function.Predicate;

/** Starts scans of backlogs. */
public final class BacklogScans {

    private final Timers timers;
    private final MessageLoader loader;

    public BacklogScans(Timers timers, MessageLoader loader) {
        this.timers = timers;
        this.loader = loader;
    }

    /** Reads each message, and shows the visitor those that are wanted. */
    public void read(
            Backlog backlog, Predicate<BacklogCursor.Item> wanted, BacklogScan.Visitor visitor, Runnable done) {
        new BacklogScan(backlog, timers, loader, wanted, visitor, done).start();
    }

    public void readAll(Backlog backlog, BacklogScan.Visitor visitor, Runnable done) {
        read(backlog, item -> true, visitor, done);
    }

    /** Shows the visitor each entry, without its message. */
    public void visitEntries(Backlog backlog, BacklogScan.Visitor visitor, Runnable done) {
        new BacklogScan(backlog, timers, null, item -> true, visitor, done).start();
    }
}
