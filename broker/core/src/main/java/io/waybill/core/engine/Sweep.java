package io.waybill.core.engine;

import static io.waybill.core.state.Entries.NONE;

import io.waybill.core.port.Selector;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import org.jspecify.annotations.Nullable;

/** Shows a visitor the selected messages that a backlog held at the start, in order and in bounded steps. */
final class Sweep {

    static final int MESSAGES_PER_STEP = 2048;

    @FunctionalInterface
    interface Visitor {
        /** Returns whether to go on. {@code content} is null if nothing needed it to be read. */
        boolean visit(long position, Entry entry, @Nullable Content content);
    }

    private final Entries entries;
    private final long untilPosition;
    private final Selection selection;
    private final @Nullable Selector selector;
    private final Visitor visitor;
    private final Runnable done;
    private final Steps steps;
    private final @Nullable Cursor cursor;
    private long nextPosition;
    private boolean finished;

    private Sweep(
            Engine engine,
            Backlog backlog,
            Selection selection,
            @Nullable Selector selector,
            boolean read,
            Visitor visitor,
            Runnable done) {
        this.entries = backlog.entries();
        this.untilPosition = backlog.nextPosition();
        this.selection = selection;
        this.selector = selector;
        this.visitor = visitor;
        this.done = done;
        this.steps = new Steps(engine.timers, this::step);
        this.cursor = read || selection.hasConditions()
                ? new Cursor(backlog, engine.bodies, untilPosition, steps::soon)
                : null;
    }

    /** Messages are read if the selection needs that, or if {@code read} says that the visitor does. */
    static void start(Engine engine, Backlog backlog, Selection selection, boolean read, Visitor visitor, Runnable done)
            throws Refusal {
        Selector selector = engine.dispatchers.compile(selection.selector());
        new Sweep(engine, backlog, selection, selector, read, visitor, done).steps.soon();
    }

    static void readAll(Engine engine, Backlog backlog, Visitor visitor, Runnable done) {
        new Sweep(engine, backlog, Selection.ALL, null, true, visitor, done).steps.soon();
    }

    private boolean step() {
        for (int seen = 0; seen < MESSAGES_PER_STEP && !finished; seen++) {
            if (cursor == null) {
                long position = entries.firstFrom(nextPosition);
                nextPosition = position + 1;
                finishUnless(position != NONE
                        && position < untilPosition
                        && visitor.visit(position, entries.get(position), null));
                continue;
            }
            Cursor.Item item = cursor.poll();
            if (item == null && !cursor.isAtEnd()) {
                return false;
            }
            finishUnless(item != null
                    && (!isSelected(item) || visitor.visit(item.position(), item.entry(), item.content())));
        }
        return !finished;
    }

    private boolean isSelected(Cursor.Item item) {
        return selection.admits(item.content())
                && (selector == null
                        || selector.matches(
                                item.content().message(),
                                item.entry().attempts().deliveries()));
    }

    private void finishUnless(boolean goOn) {
        if (!goOn) {
            finished = true;
            done.run();
        }
    }
}
