package io.waybill.core.engine.runtime;

import com.carrotsearch.hppc.LongObjectHashMap;
import io.waybill.core.record.LogRecord;
import org.jspecify.annotations.Nullable;

/** Messages on the heap, by sequence, for as long as something refers to them and within a budget. */
final class MessageCache {

    /** What the objects around a message cost on the heap, beyond its size. */
    private static final int OVERHEAD_BYTES = 256;

    /** Messages come and go in order, so neighbours that share a cache line spare most look-ups a miss. */
    private static final class BySequence extends LongObjectHashMap<Cached> {
        private static final int NEIGHBOUR_BITS = 3;

        BySequence() {
            super(0, 0.4);
        }

        @Override
        protected int hashKey(long sequence) {
            return (super.hashKey((sequence >>> NEIGHBOUR_BITS) + 1) << NEIGHBOUR_BITS)
                    | (int) (sequence & ((1 << NEIGHBOUR_BITS) - 1));
        }
    }

    private static final class Cached {
        final LogRecord record;
        final int size;
        int references = 1;

        Cached(LogRecord record, int size) {
            this.record = record;
            this.size = size;
        }
    }

    private final LongObjectHashMap<Cached> bySequence = new BySequence();
    private final long budgetBytes;
    private final SharedHeap heap;
    private long bytes;

    MessageCache(long budgetBytes, SharedHeap heap) {
        this.heap = heap;
        this.budgetBytes = budgetBytes;
    }

    long bytes() {
        return bytes;
    }

    boolean hasRoomFor(long size) {
        return size <= heap.allow(budgetBytes) - bytes;
    }

    /** The caller holds the first reference. */
    void add(LogRecord record, int size) {
        bySequence.put(record.sequence(), new Cached(record, size));
        bytes += size + OVERHEAD_BYTES;
    }

    @Nullable
    LogRecord get(long sequence) {
        Cached cached = bySequence.get(sequence);
        return cached == null ? null : cached.record;
    }

    void retain(long sequence) {
        Cached cached = bySequence.get(sequence);
        if (cached != null) {
            cached.references++;
        }
    }

    void release(long sequence) {
        Cached cached = bySequence.get(sequence);
        if (cached != null && --cached.references == 0) {
            bySequence.remove(sequence);
            bytes -= cached.size + OVERHEAD_BYTES;
        }
    }

    void clear() {
        bySequence.clear();
        bytes = 0;
    }
}
