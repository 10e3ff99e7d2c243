package io.waybill.store.format;

import io.waybill.core.state.Entry;
import io.waybill.core.state.FrozenBlock;
import io.waybill.core.state.UnloadedEntries;
import io.waybill.store.disk.DiskFile;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes one index file. */
public final class IndexWriter {

    private final DiskFile file;
    private final long number;
    private final BinaryWriter out = new BinaryWriter();
    private long position = FileHeader.BYTES;

    // Of the block that is being written.
    private long bytes;
    private long earliestExpiryMs;
    private long lowestRecord;
    private long highestRecord;
    private boolean atRest;

    public IndexWriter(DiskFile file, long number) throws IOException {
        this.file = file;
        this.number = number;
        new FileHeader(FileHeader.Kind.INDEX, FileHeader.NEWEST_VERSION, IndexedBlock.salt(number), 0).writeTo(file);
    }

    /** Null, with nothing written, if it has an entry that a start must look at: one that is out, or is not durable. */
    public @Nullable IndexedBlock write(int backlog, FrozenBlock block) throws IOException {
        int start = out.size();
        bytes = 0;
        earliestExpiryMs = Long.MAX_VALUE;
        lowestRecord = Long.MAX_VALUE;
        highestRecord = 0;
        atRest = true;
        var frame = new EntryFormat(out, 0, backlog, true);
        block.forEach((at, entry) -> {
            frame.write(at, entry);
            summarise(entry);
        });
        frame.end(IndexedBlock.salt(number));
        if (!atRest) {
            out.cutTo(start);
            return null;
        }
        var summary = new UnloadedEntries.Summary(block.count(), true, earliestExpiryMs, lowestRecord, highestRecord);
        var written = new IndexedBlock(
                backlog, block.firstPosition(), number, position + start, out.size() - start, bytes, summary);
        if (out.size() >= EntryFormat.WRITE_BYTES) {
            flush();
        }
        return written;
    }

    /** Returns the size of one copy. The caller syncs. */
    public long finish() throws IOException {
        flush();
        MirroredFile.mirror(file, position);
        return position;
    }

    private void summarise(Entry entry) {
        atRest &= entry.has(Entry.DURABLE) && !entry.has(Entry.OUT);
        bytes += entry.size();
        earliestExpiryMs =
                entry.expiresAtMs() == 0 ? earliestExpiryMs : Math.min(earliestExpiryMs, entry.expiresAtMs());
        lowestRecord = Math.min(lowestRecord, entry.message());
        highestRecord = Math.max(highestRecord, Math.max(entry.message(), entry.note()));
    }

    private void flush() throws IOException {
        out.writeTo(file, position);
        position += out.size();
        out.cutTo(0);
    }
}
