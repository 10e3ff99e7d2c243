package io.waybill.core.engine.runtime;

import static io.waybill.core.state.Entries.NONE;

import io.waybill.core.state.Backlog;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Shows a visitor the selected messages that a backlog held at the start, in order and in bounded steps. */
public final class BacklogScan {

    public static final int MESSAGES_PER_STEP = WorkBudget.STEP / WorkBudget.RECORD;

    @FunctionalInterface
    public interface Visitor {
        /** Returns whether to go on. {@code content} is null if nothing needed it to be read. */
        boolean visit(long position, Entry entry, @Nullable LoadedMessage content);
    }

    private final Entries entries;
    private final long untilPosition;
    private final Predicate<BacklogCursor.Item> wanted;
    private final Visitor visitor;
    private final Runnable done;
    private final WorkBudget work;
    private final Steps steps;
    private final @Nullable BacklogCursor cursor;
    private long nextPosition;
    private boolean finished;

    /** Without a loader, no message is read. */
    BacklogScan(
            Backlog backlog,
            WorkBudget work,
            @Nullable MessageLoader loader,
            Predicate<BacklogCursor.Item> wanted,
            Visitor visitor,
            Runnable done) {
        this.entries = backlog.entries();
        this.untilPosition = backlog.nextPosition();
        this.wanted = wanted;
        this.work = work;
        this.visitor = visitor;
        this.done = done;
        this.steps = new Steps(work, this::step);
        this.cursor = loader == null ? null : new BacklogCursor(backlog, loader, untilPosition, steps::soon);
    }

    void start() {
        steps.soon();
    }

    private boolean step() {
        for (int seen = 0; seen < MESSAGES_PER_STEP && !finished; seen++) {
            work.charge(WorkBudget.RECORD);
            if (cursor == null) {
                long position = entries.firstFrom(nextPosition);
                nextPosition = position + 1;
                finishUnless(position != NONE
                        && position < untilPosition
                        && visitor.visit(position, entries.get(position), null));
                continue;
            }
            BacklogCursor.Item item = cursor.poll();
            if (item == null && !cursor.isAtEnd()) {
                return false;
            }
            finishUnless(item != null
                    && (!wanted.test(item) || visitor.visit(item.position(), item.entry(), item.content())));
        }
        return !finished;
    }

    private void finishUnless(boolean goOn) {
        if (!goOn) {
            finished = true;
            done.run();
        }
    }
}
