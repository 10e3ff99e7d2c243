package io.waybill.core.engine;

import com.carrotsearch.hppc.LongArrayList;
import io.waybill.core.port.SegmentStore;
import io.waybill.core.record.LogRecord;
import io.waybill.core.state.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Finds the message for each delivery: in memory, in the cache of recent sends, or through the store's reader. */
final class Bodies {

    private static final long MAX_CACHE_BYTES = 32 << 20;

    private final Journal journal;
    private final SegmentStore store;
    /** Messages that exist nowhere else. */
    private final Residents memory;
    /** Messages that are on disk too, and likely to be dispatched soon. */
    private final Residents cache;

    private final long cacheBytes;
    private List<Delivery> toRead = new ArrayList<>();

    Bodies(Journal journal, SegmentStore store, long memoryBytes) {
        this.journal = journal;
        this.store = store;
        this.cacheBytes = Math.min(MAX_CACHE_BYTES, memoryBytes / 2);
        this.memory = new Residents(memoryBytes);
        this.cache = new Residents(cacheBytes);
    }

    boolean hasMemoryFor(int size) {
        return memory.hasRoomFor(size);
    }

    /** Keeps a message that is about to be stored. The caller releases it once backlogs have had their chance. */
    void keep(LogRecord stored, int size, boolean onDisk) {
        if (!onDisk) {
            memory.add(stored, size);
        } else if (cache.hasRoomFor(size)) {
            cache.add(stored, size);
        }
    }

    void retain(long message, boolean onDisk) {
        (onDisk ? cache : memory).retain(message);
    }

    void release(long message, boolean onDisk) {
        (onDisk ? cache : memory).release(message);
    }

    /** A cache that stays full holds what stalled consumers do not take, and keeps out what others would. */
    void evictIfStuck() {
        if (!cache.hasRoomFor(cacheBytes / 8)) {
            cache.clear();
        }
    }

    void load(Delivery delivery) {
        Entry entry = delivery.entry;
        LogRecord stored = (entry.has(Entry.ON_DISK) ? cache : memory).get(entry.message());
        if (stored != null && entry.note() == 0) {
            delivery.load(stored, null);
        } else {
            journal.await(delivery.sequence());
            toRead.add(delivery);
        }
    }

    /** Asks the store, in one request, for all that is wanted and that it already has. */
    void startReads() {
        if (toRead.isEmpty()) {
            return;
        }
        List<Delivery> reading = new ArrayList<>();
        List<Delivery> later = new ArrayList<>();
        LongArrayList sequences = new LongArrayList(toRead.size());
        for (Delivery delivery : toRead) {
            if (!journal.isCommitted(delivery.sequence())) {
                later.add(delivery);
            } else if (delivery.held) {
                reading.add(delivery);
                sequences.add(delivery.entry.message());
                if (delivery.entry.note() != 0) {
                    sequences.add(delivery.entry.note());
                }
            }
        }
        toRead = later;
        if (!reading.isEmpty()) {
            store.read(sequences.toArray(), records -> reading.forEach(delivery -> fill(delivery, records)));
        }
    }

    private static void fill(Delivery delivery, Map<Long, LogRecord> records) {
        if (!delivery.held) {
            return;
        }
        Entry entry = delivery.entry;
        LogRecord stored = records.get(entry.message());
        LogRecord note = entry.note() == 0 ? null : records.get(entry.note());
        if (stored == null || (entry.note() != 0 && note == null)) {
            throw new IllegalStateException("the store no longer has message " + entry.message());
        }
        delivery.load(stored, note);
    }
}
