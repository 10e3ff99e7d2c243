package io.waybill.core.engine;

import com.carrotsearch.hppc.LongObjectHashMap;
import io.waybill.core.record.LogRecord;
import org.jspecify.annotations.Nullable;

/** Messages on the heap, by sequence, for as long as something refers to them and within a budget. */
final class Residents {

    /** What the objects around a message cost on the heap, beyond its size. */
    private static final int OVERHEAD_BYTES = 256;

    private static final class Resident {
        final LogRecord record;
        final int size;
        int references = 1;

        Resident(LogRecord record, int size) {
            this.record = record;
            this.size = size;
        }
    }

    private final LongObjectHashMap<Resident> bySequence = new LongObjectHashMap<>();
    private final long budgetBytes;
    private long bytes;

    Residents(long budgetBytes) {
        this.budgetBytes = budgetBytes;
    }

    long bytes() {
        return bytes;
    }

    boolean hasRoomFor(long size) {
        return size <= budgetBytes - bytes;
    }

    /** The caller holds the first reference. */
    void add(LogRecord record, int size) {
        bySequence.put(record.sequence(), new Resident(record, size));
        bytes += size + OVERHEAD_BYTES;
    }

    @Nullable
    LogRecord get(long sequence) {
        Resident resident = bySequence.get(sequence);
        return resident == null ? null : resident.record;
    }

    void retain(long sequence) {
        Resident resident = bySequence.get(sequence);
        if (resident != null) {
            resident.references++;
        }
    }

    void release(long sequence) {
        Resident resident = bySequence.get(sequence);
        if (resident != null && --resident.references == 0) {
            bySequence.remove(sequence);
            bytes -= resident.size + OVERHEAD_BYTES;
        }
    }

    void clear() {
        bySequence.clear();
        bytes = 0;
    }
}
