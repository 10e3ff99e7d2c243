package io.waybill.core.engine.queue;

import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.function.LongUnaryOperator;

/**
 * Finds a queue's entries by correlation id without looking at the others. A queue gets one with its first consumer
 * that selects by correlation id. It costs about 24 bytes of heap for each id.
 */
final class CorrelationIndex {

    /** Entries that arrive while it is full are found by comparing their keys, still without reading a message. */
    static final int MAX_KEYS = 500_000;

    /** Where the entries that share one key lie. */
    private static final class Span {
        long first;
        long last;
        long count;
    }

    private final Backlog backlog;
    private final Entries entries;
    private final IntLongHashMap alone = new IntLongHashMap();
    private final IntObjectHashMap<Span> shared = new IntObjectHashMap<>();
    private long indexedUntil;

    CorrelationIndex(Backlog backlog) {
        this.backlog = backlog;
        this.entries = backlog.entries();
    }

    /** Gives the first entry with that key at or after a position, for positions that never go back. */
    LongUnaryOperator search(int key) {
        long[] noneBefore = {0};
        return from -> {
            long found = firstFrom(key, Math.max(from, noneBefore[0]));
            noneBefore[0] = found == Entries.NONE ? backlog.nextPosition() : found;
            return found;
        };
    }

    void removing(long position, int key) {
        if (position < indexedUntil && key != Entry.UNCORRELATED) {
            Span span = shared.get(key);
            if (span == null) {
                alone.remove(key);
            } else if (--span.count == 0) {
                shared.remove(key);
            }
        }
    }

    private long firstFrom(int key, long from) {
        catchUp();
        long found = alone.getOrDefault(key, Entries.NONE);
        Span span = shared.get(key);
        if (span != null) {
            span.first = compare(key, span.first, span.last + 1);
            found = compare(key, Math.max(from, span.first), span.last + 1);
        }
        return found >= from ? found : compare(key, Math.max(from, indexedUntil), backlog.nextPosition());
    }

    private long compare(int key, long from, long until) {
        for (long at = entries.firstFrom(from); at != Entries.NONE && at < until; at = entries.firstFrom(at + 1)) {
            if (entries.correlationKey(at) == key) {
                return at;
            }
        }
        return Entries.NONE;
    }

    private void catchUp() {
        while (indexedUntil < backlog.nextPosition() && alone.size() + shared.size() < MAX_KEYS) {
            long position = entries.firstFrom(indexedUntil);
            indexedUntil = position == Entries.NONE ? backlog.nextPosition() : position + 1;
            if (position != Entries.NONE && entries.correlationKey(position) != Entry.UNCORRELATED) {
                add(entries.correlationKey(position), position);
            }
        }
    }

    private void add(int key, long position) {
        Span span = shared.get(key);
        if (span == null && !alone.containsKey(key)) {
            alone.put(key, position);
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
