package io.waybill.trace.history;

import com.carrotsearch.hppc.ObjectLongHashMap;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.BinaryWriter;
import io.waybill.trace.fact.Fact;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The history file that is being written. After a failure it must be closed, and is then as a crash would leave it. */
final class ActiveFile implements Closeable {

    /** A search decodes whole blocks, so they are small. */
    private static final int BLOCK_BYTES = 4 << 10;

    private static final int RECENT_NAMES = 8;

    private final DiskFile file;
    private final int salt;
    private final IndexBuilder indexBuilder;
    private final BinaryWriter newNames = new BinaryWriter();
    private final ObjectLongHashMap<Object> nameOffsets = new ObjectLongHashMap<>();

    /** Facts come in runs that share their very objects, and hashing a name costs more than comparing a few. */
    private final @Nullable Object[] recentNames = new Object[RECENT_NAMES];

    private final long[] recentOffsets = new long[RECENT_NAMES];
    private int oldestRecent;
    private final BlockWriter block = new BlockWriter(this::offsetOf);
    private HistoryFile written;
    private long until;

    private ActiveFile(DiskFile file, long first, long sinceMs) {
        this.file = file;
        this.salt = HistoryFormat.salt(first);
        this.indexBuilder = new IndexBuilder(first, sinceMs);
        this.written = indexBuilder.describe(HistoryFormat.HEADER_BYTES);
        this.until = first;
    }

    static ActiveFile create(Disk disk, long first, long sinceMs) throws IOException {
        DiskFile file = disk.create(HistoryFormat.name(first));
        try {
            HistoryFormat.writeHeader(file, first, sinceMs);
            file.sync();
            disk.syncFolder();
            return new ActiveFile(file, first, sinceMs);
        } catch (IOException e) {
            file.close();
            disk.delete(HistoryFormat.name(first));
            throw e;
        }
    }

    /** The part that can be read. */
    HistoryFile written() {
        return written;
    }

    /** Writes the name if the file does not have it yet. */
    long offsetOf(Object name) {
        for (int i = 0; i < RECENT_NAMES; i++) {
            if (recentNames[i] == name) {
                return recentOffsets[i];
            }
        }
        long offset = nameOffsets.get(name);
        if (offset == 0) {
            offset = written.bytes() + newNames.size();
            NameFormat.write(newNames, name, salt);
            nameOffsets.put(name, offset);
            indexBuilder.addName(name, offset);
        }
        recentNames[oldestRecent] = name;
        recentOffsets[oldestRecent] = offset;
        oldestRecent = (oldestRecent + 1) % RECENT_NAMES;
        return offset;
    }

    void add(Fact fact) {
        block.add(fact);
        indexBuilder.addFact(fact);
    }

    /** All that there is to say of this record has been added. Returns whether enough has gathered to be written. */
    boolean endRecord(long sequence) {
        until = sequence + 1;
        return block.size() + newNames.size() >= BLOCK_BYTES;
    }

    boolean isFull(long maxBytes) {
        return indexBuilder.isFull() || written.bytes() >= maxBytes;
    }

    void flush() throws IOException {
        if (until > written.until()) {
            newNames.writeTo(file, written.bytes());
            long offset = written.bytes() + newNames.size();
            newNames.cutTo(0);
            int bytes = block.finish(until, salt, file, offset);
            indexBuilder.endBlock(offset, until);
            written = indexBuilder.describe(offset + bytes);
        }
    }

    void sync() throws IOException {
        flush();
        file.sync();
    }

    HistoryFile seal() throws IOException {
        flush();
        return FileFooter.write(file, written);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
