package io.waybill.core.engine.queue;

import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import io.waybill.core.engine.runtime.HeapBudget;
import io.waybill.core.engine.runtime.WorkBudget;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;

/**
 * Finds a queue's entries by correlation id without looking at the others. A queue gets one with its first consumer that
 * selects by correlation id. Entries that arrive while it is full are found by comparing their keys, still without
 * reading a message.
 */
final class CorrelationIndex {

    static final int MAX_KEYS = 500_000;

    private static final int HEAP_BYTES_PER_KEY = 48;

    /** Where the entries that share one key lie. */
    private static final class Span {
        long first;
        long last;
        long count;
    }

    private final Backlog backlog;
    private final Entries entries;
    private final WorkBudget work;
    private final HeapBudget.Share heap;
    private final IntLongHashMap alone = new IntLongHashMap();
    private final IntObjectHashMap<Span> shared = new IntObjectHashMap<>();
    private long indexedUntil;

    CorrelationIndex(Backlog backlog, WorkBudget work, HeapBudget heap) {
        this.backlog = backlog;
        this.entries = backlog.entries();
        this.work = work;
        this.heap = heap.newShare(() -> {});
    }

    /** The first position from this one on that has the key, or as far as one step shows that none has. */
    long skip(int key, long from) {
        if (!catchUp()) {
            return from;
        }
        if (from >= indexedUntil) {
            return compare(key, from, backlog.nextPosition());
        }
        Span span = shared.get(key);
        if (span != null && from <= span.last) {
            span.first = compare(key, span.first, span.last + 1);
            long found = compare(key, Math.max(from, span.first), span.last + 1);
            return found <= span.last ? found : indexedUntil;
        }
        long found = alone.getOrDefault(key, Entries.NONE);
        return found >= from ? found : indexedUntil;
    }

    void removing(long position, int key) {
        if (position < indexedUntil && key != Entry.UNCORRELATED) {
            Span span = shared.get(key);
            if (span == null || --span.count == 0) {
                alone.remove(key);
                shared.remove(key);
                heap.add(-HEAP_BYTES_PER_KEY);
                if (alone.isEmpty() && alone.keys.length > WorkBudget.STEP) {
                    alone.release();
                }
            }
        }
    }

    void clear() {
        heap.clear();
    }

    private long compare(int key, long from, long until) {
        long at = entries.firstFrom(from);
        int compared = 0;
        while (at != Entries.NONE && at < until && entries.correlationKey(at) != key && ++compared < WorkBudget.STEP) {
            at = entries.firstFrom(at + 1);
        }
        work.charge(1 + compared / 4);
        return at == Entries.NONE ? until : Math.min(at, until);
    }

    /** Returns whether it has all that it can have. */
    private boolean catchUp() {
        for (int added = 0;
                indexedUntil < backlog.nextPosition() && alone.size() + shared.size() < MAX_KEYS && heap.mayGrow();
                added++) {
            if (added == WorkBudget.STEP) {
                return false;
            }
            work.charge(1);
            long position = entries.firstFrom(indexedUntil);
            indexedUntil = position == Entries.NONE ? backlog.nextPosition() : position + 1;
            if (position != Entries.NONE && entries.correlationKey(position) != Entry.UNCORRELATED) {
                add(entries.correlationKey(position), position);
            }
        }
        return true;
    }

    private void add(int key, long position) {
        Span span = shared.get(key);
        if (span == null && !alone.containsKey(key)) {
            alone.put(key, position);
            heap.add(HEAP_BYTES_PER_KEY);
            return;
        }
        if (span == null) {
            span = new Span();
            span.first = alone.remove(key);
            span.count = 1;
            shared.put(key, span);
        }
        span.last = position;
        span.count++;
    }
}
