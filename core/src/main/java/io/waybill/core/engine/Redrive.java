package io.waybill.core.engine;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.sorting.IndirectSort;
import io.waybill.core.message.Destination;
import io.waybill.core.record.Change;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Entry;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** One redrive: it reads where each dead letter came from, then moves them back in the order they were sent. */
final class Redrive {

    static final int MAX_MESSAGES = 1_000_000;

    private final Engine engine;
    private final Dispatcher from;
    private final Selection selection;
    private final long actor;
    private final LongConsumer done;
    private final LongArrayList positions = new LongArrayList();
    private final LongArrayList messages = new LongArrayList();
    private final IntArrayList origins = new IntArrayList();
    private int next;
    private long moved;

    Redrive(Engine engine, Dispatcher from, Selection selection, long actor, LongConsumer done) {
        this.engine = engine;
        this.from = from;
        this.selection = selection;
        this.actor = actor;
        this.done = done;
    }

    void start() throws Refusal {
        Sweep.start(engine, from.backlog, selection, true, this::collect, () -> {
            int[] order = IndirectSort.mergesort(
                    0, messages.size(), (a, b) -> Long.compare(messages.get(a), messages.get(b)));
            new Steps(engine.timers, () -> move(order)).soon();
        });
    }

    private boolean collect(long position, Entry entry, @Nullable Content content) {
        if (content != null && content.deadLetter() != null) {
            Destination origin = content.deadLetter().origin();
            // A queue that has been deleted since, perhaps for being idle, comes back.
            boolean queue = origin.kind() == Destination.Kind.QUEUE;
            positions.add(position);
            messages.add(entry.message());
            origins.add(queue ? engine.dispatchers.queue(origin, actor).backlog.id() : content.originBacklog());
        }
        return positions.size() < MAX_MESSAGES;
    }

    private boolean move(int[] order) {
        Backlog backlog = from.backlog;
        for (int end = Math.min(order.length, next + Sweep.MESSAGES_PER_STEP);
                next < end && moved < selection.max();
                next++) {
            long position = positions.get(order[next]);
            Backlog origin = engine.state.backlogs().find(origins.get(order[next]));
            boolean waiting =
                    backlog.entries().contains(position) && !backlog.entries().has(position, Entry.OUT);
            if (waiting && origin != null && origin != backlog) {
                Change back = new Change.Redriven(
                        from.ref(position), origin.id(), origin.definition().destination());
                engine.journal.write(actor, Reason.REDRIVEN, back);
                moved++;
            }
        }
        boolean finished = next == order.length || moved >= selection.max();
        if (finished) {
            done.accept(moved);
        }
        return !finished;
    }
}
