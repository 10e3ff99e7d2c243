package io.waybill.core.engine.runtime;

import com.carrotsearch.hppc.LongArrayList;
import io.waybill.core.message.Destination;
import io.waybill.core.port.SegmentStore;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds the message of an entry: in memory, in the cache of recent sends, or through the store's reader. */
public final class MessageLoader {

    private static final long MAX_CACHE_BYTES = 32 << 20;
    private static final int BYTES_PER_UNIT = 1024;

    /** {@code mayBeGone} says that the entry has left its backlog, so the store may have forgotten it. */
    private record Read(
            Destination holder,
            Entry entry,
            boolean mayBeGone,
            BooleanSupplier wanted,
            Consumer<@Nullable LoadedMessage> then) {}

    private final String brokerId;
    private final Journal journal;
    private final SegmentStore store;
    private final WorkBudget work;
    /** Messages that exist nowhere else. */
    private final MessageCache memory;
    /** Messages that are on disk too, and likely to be dispatched soon. */
    private final MessageCache cache;

    private final long cacheBytes;
    private List<Read> toRead = new ArrayList<>();

    MessageLoader(
            Journal journal, SegmentStore store, WorkBudget work, long memoryBytes, SharedHeap heap, String brokerId) {
        this.brokerId = brokerId;
        this.journal = journal;
        this.store = store;
        this.work = work;
        this.cacheBytes = Math.min(MAX_CACHE_BYTES, memoryBytes / 2);
        this.memory = new MessageCache(memoryBytes, heap);
        this.cache = new MessageCache(cacheBytes, heap);
        // The cache does not count, since it is cleared when it has no room.
        heap.count(memory::bytes);
    }

    public long memoryBytes() {
        return memory.bytes();
    }

    public boolean hasMemoryFor(int size) {
        return memory.hasRoomFor(size);
    }

    /** Keeps a message that is about to be stored, if it can. The caller releases it once backlogs have had their chance. */
    public boolean keep(LogRecord stored, int size, boolean onDisk) {
        boolean keeps = !onDisk || cache.hasRoomFor(size);
        if (keeps) {
            (onDisk ? cache : memory).add(stored, size);
        }
        return keeps;
    }

    public void retain(long message, boolean onDisk) {
        (onDisk ? cache : memory).retain(message);
    }

    public void release(long message, boolean onDisk) {
        (onDisk ? cache : memory).release(message);
    }

    /** Lets go, in steps, of the bodies that a backlog has in memory. What it has in the cache is evicted in time. */
    public void releaseAll(Entries entries) {
        long[] messages = entries.messagesNotOnDisk();
        int[] next = {0};
        BooleanSupplier step = () -> {
            int end = Math.min(messages.length, next[0] + WorkBudget.STEP);
            work.charge(end - next[0]);
            while (next[0] < end) {
                memory.release(messages[next[0]++]);
            }
            return end < messages.length;
        };
        new Steps(work, step).nowOrSoon();
    }

    /** A cache that stays full holds what stalled consumers do not take, and keeps out what others would. */
    public void evictIfStuck() {
        if (!cache.hasRoomFor(cacheBytes / 8)) {
            cache.clear();
        }
    }

    /** {@code then} runs at once if it can, and gets null if the entry stopped being wanted meanwhile. */
    public void load(Backlog backlog, long position, BooleanSupplier wanted, Consumer<@Nullable LoadedMessage> then) {
        load(backlog.definition().destination(), backlog.entries().get(position), wanted, then);
    }

    public void load(Destination holder, Entry entry, BooleanSupplier wanted, Consumer<@Nullable LoadedMessage> then) {
        load(new Read(holder, entry, false, wanted, then), cached(entry));
    }

    /** The entry's record, if that is on the heap, where it stays only while the entry is in its backlog. */
    public @Nullable LogRecord cached(Entry entry) {
        return (entry.has(Entry.ON_DISK) ? cache : memory).get(entry.message());
    }

    /** {@code then} gets null if the store has forgotten the message by the time it is read. */
    public void load(Departure departure, Consumer<@Nullable LoadedMessage> then) {
        Destination holder = departure.from().definition().destination();
        load(new Read(holder, departure.entry(), true, () -> true, then), departure.cached());
    }

    private void load(Read read, @Nullable LogRecord stored) {
        Entry entry = read.entry();
        if (stored != null && entry.note() == 0) {
            read.then().accept(LoadedMessage.of(read.holder(), entry, stored, null, brokerId));
        } else {
            work.charge(WorkBudget.READ + entry.size() / BYTES_PER_UNIT);
            journal.await(entry.lastRecord());
            toRead.add(read);
        }
    }

    /** Asks the store, in one request, for all that is wanted and that it already has. */
    public void startReads() {
        if (toRead.isEmpty()) {
            return;
        }
        List<Read> reading = new ArrayList<>();
        List<Read> later = new ArrayList<>();
        LongArrayList sequences = new LongArrayList(toRead.size());
        for (Read read : toRead) {
            Entry entry = read.entry();
            if (!journal.isCommitted(entry.lastRecord())) {
                later.add(read);
                continue;
            }
            reading.add(read);
            if (entry.has(Entry.ON_DISK) && read.wanted().getAsBoolean()) {
                sequences.add(entry.message());
            }
            if (entry.note() != 0) {
                sequences.add(entry.note());
            }
        }
        toRead = later;
        if (!reading.isEmpty()) {
            store.read(sequences.toArray(), records -> reading.forEach(read -> finish(read, records)));
        }
    }

    private void finish(Read read, Map<Long, LogRecord> records) {
        if (!read.wanted().getAsBoolean()) {
            read.then().accept(null);
            return;
        }
        Entry entry = read.entry();
        LogRecord stored = entry.has(Entry.ON_DISK) ? records.get(entry.message()) : memory.get(entry.message());
        LogRecord note = entry.note() == 0 ? null : records.get(entry.note());
        if (stored != null
                && stored.change() instanceof Change.Stored
                && (entry.note() == 0 || note != null || !read.mayBeGone())) {
            // Without its note it no longer says where it came from, but it is still whole.
            read.then().accept(LoadedMessage.of(read.holder(), entry, stored, note, brokerId));
        } else if (read.mayBeGone()) {
            read.then().accept(null);
        } else {
            read.then().accept(LoadedMessage.ofDamaged(read.holder(), entry, brokerId));
        }
    }
}
