package io.waybill.core.engine;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.sorting.IndirectSort;
import io.waybill.core.record.Change;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Entry;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** One redrive, in steps: it reads where each dead letter came from, then moves them in the order they were sent. */
final class Redrive {

    static final int MAX_MESSAGES = 1_000_000;

    private static final int MESSAGES_PER_STEP = 2048;

    private final Engine engine;
    private final Dispatcher from;
    private final @Nullable String onlyGroup;
    private final long actor;
    private final LongConsumer done;
    private final Steps steps;
    private final Cursor cursor;
    private final LongArrayList positions = new LongArrayList();
    private final LongArrayList messages = new LongArrayList();
    private final IntArrayList origins = new IntArrayList();
    private int @Nullable [] order;
    private int next;
    private long moved;
    private boolean finished;

    Redrive(Engine engine, Dispatcher from, @Nullable String onlyGroup, long actor, LongConsumer done) {
        this.engine = engine;
        this.from = from;
        this.onlyGroup = onlyGroup;
        this.actor = actor;
        this.done = done;
        this.steps = new Steps(engine.timers, this::step);
        this.cursor = new Cursor(from.backlog.entries(), engine.bodies, from.backlog.nextPosition(), steps::soon);
    }

    void start() {
        steps.soon();
    }

    private boolean step() {
        return !finished && (order == null ? collect() : move(order));
    }

    private boolean collect() {
        for (int read = 0; read < MESSAGES_PER_STEP; read++) {
            Cursor.Item item = positions.size() < MAX_MESSAGES ? cursor.poll() : null;
            if (item == null && positions.size() < MAX_MESSAGES && !cursor.isAtEnd()) {
                return false;
            }
            if (item == null) {
                order = IndirectSort.mergesort(
                        0, messages.size(), (a, b) -> Long.compare(messages.get(a), messages.get(b)));
                return true;
            }
            if (onlyGroup == null || onlyGroup.equals(item.content().message().group())) {
                positions.add(item.position());
                messages.add(item.entry().message());
                origins.add(item.content().originBacklog());
            }
        }
        return true;
    }

    private boolean move(int[] sorted) {
        Backlog backlog = from.backlog;
        for (int end = Math.min(sorted.length, next + MESSAGES_PER_STEP); next < end; next++) {
            long position = positions.get(sorted[next]);
            Backlog origin = engine.state.backlogs().find(origins.get(sorted[next]));
            boolean waiting =
                    backlog.entries().contains(position) && !backlog.entries().has(position, Entry.OUT);
            if (waiting && origin != null && origin != backlog) {
                engine.journal.write(actor, Reason.REDRIVEN, new Change.Redriven(from.ref(position), origin.id()));
                moved++;
            }
        }
        finished = next == sorted.length;
        if (finished) {
            done.accept(moved);
        }
        return !finished;
    }
}
