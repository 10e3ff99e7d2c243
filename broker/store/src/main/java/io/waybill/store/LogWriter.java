package io.waybill.store;

import com.carrotsearch.hppc.IntArrayList;
import io.waybill.core.message.Message;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.BinaryWriter;
import io.waybill.store.format.FileHeader;
import io.waybill.store.format.SegmentFormat;
import io.waybill.store.format.SplitRecord;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Appends to the last segment and starts the next. One thread uses it at a time. */
final class LogWriter {

    private static final int MAX_WRITE_BYTES = 4 << 20;

    /** A place in a segment up to which the log is synced. */
    record End(Segment segment, long offset, long nextSequence) {}

    private final Disk disk;
    private final Segments segments;
    private final SpareSegments spares;
    private final LargeBodies largeBodies;
    private final long segmentBytes;
    private final BinaryWriter out = new BinaryWriter();
    private final IntArrayList recordStarts = new IntArrayList();
    private Segment segment;
    private DiskFile file;
    private long position;
    private long nextSequence;
    private boolean tailVouchedFor;
    private final AtomicLong writtenBytes;
    private volatile long preparedBytesLeft;
    private volatile End syncedEnd;
    private volatile boolean endsSegment;

    LogWriter(
            Disk disk,
            Segments segments,
            SpareSegments spares,
            LargeBodies largeBodies,
            long segmentBytes,
            Recovery.Tail tail)
            throws IOException {
        this.disk = disk;
        this.segments = segments;
        this.spares = spares;
        this.largeBodies = largeBodies;
        this.segmentBytes = segmentBytes;
        this.segment = tail.segment();
        this.file = disk.open(segment.name());
        this.position = tail.offset();
        this.nextSequence = tail.nextSequence();
        this.syncedEnd = new End(segment, position, nextSequence);
        this.writtenBytes = new AtomicLong(tail.replayedBytes());
    }

    /** Makes a spare the segment that starts at this sequence. */
    static Segment begin(Disk disk, SpareSegments.Spare spare, long first) throws IOException {
        Segment segment = new Segment(first, Segment.OPEN, spare.header(), spare.bytes());
        segment.index = new SegmentIndex();
        disk.rename(spare.name(), segment.name());
        disk.syncFolder();
        return segment;
    }

    /** Counts from the checkpoint that the broker started from. */
    long writtenBytes() {
        return writtenBytes.get();
    }

    End syncedEnd() {
        return syncedEnd;
    }

    long preparedBytesLeft() {
        return preparedBytesLeft;
    }

    /** Only a segment that has ended can be rewritten. Any thread may ask. */
    void endSegmentSoon() {
        endsSegment = true;
    }

    boolean isToEndSegment() {
        return endsSegment;
    }

    /** Writes and syncs. After a failed write, though not after a failed sync, it can be given the same records again.
     */
    void write(List<LogRecord> records) throws IOException {
        int next = records.isEmpty() ? 0 : (int) (nextSequence - records.get(0).sequence());
        if (endsSegment || (next < records.size() && isGrowing() && spares.count() > 0)) {
            roll();
        }
        while (next < records.size()) {
            SpareSegments.Spare withBody = largeBodies.take(records.get(next));
            if (withBody != null) {
                writeAround(withBody, records.get(next++));
                continue;
            }
            int count = encode(records, next);
            if (count == 0) {
                roll();
            } else {
                writeEncoded();
                next += count;
                tailVouchedFor = false;
            }
        }
    }

    /** Follows the last records with a mark, without which damage to them would look like a torn write. */
    void vouchForTail() throws IOException {
        if (endsSegment) {
            roll();
        }
        if (!tailVouchedFor) {
            encode(List.of(), 0);
            writeEncoded();
            tailVouchedFor = true;
        }
    }

    void close() throws IOException {
        file.close();
    }

    /** Encodes as many as fit in one write and in this segment. An empty segment takes a record of any size. */
    private int encode(List<LogRecord> records, int from) {
        long room = segmentBytes - position - 2 * SegmentFormat.MARK_FRAME_BYTES;
        out.cutTo(0);
        recordStarts.clear();
        SegmentFormat.writeBatchMark(out, nextSequence, segment.salt);
        for (int i = from;
                i < records.size() && out.size() < MAX_WRITE_BYTES && (i == from || !largeBodies.has(records.get(i)));
                i++) {
            int start = out.size();
            SegmentFormat.write(out, records.get(i), segment.salt);
            if (out.size() > room && records.get(i).sequence() > segment.first) {
                out.cutTo(start);
                break;
            }
            recordStarts.add(start);
        }
        return recordStarts.size();
    }

    private void writeEncoded() throws IOException {
        out.writeTo(file, position);
        file.sync();
        SegmentIndex index = segment.index(disk);
        for (int i = 0; i < recordStarts.size(); i++) {
            int end = i + 1 < recordStarts.size() ? recordStarts.get(i + 1) : out.size();
            index.add(nextSequence++, position + recordStarts.get(i), end - recordStarts.get(i));
        }
        advance(out.size());
        out.cutTo(0);
    }

    private void writeAround(SpareSegments.Spare withBody, LogRecord record) throws IOException {
        Message message = ((Change.Stored) record.change()).message();
        SplitRecord parts = SplitRecord.of(record, message, withBody.header().salt());
        rollTo(withBody);
        int untilTail = parts.head().length + SplitRecord.bodyOf(message).length;
        file.write(position, parts.head(), 0, parts.head().length);
        file.write(position + untilTail, parts.tail(), 0, parts.tail().length);
        file.sync();
        int bytes = untilTail + parts.tail().length;
        segment.index(disk)
                .add(nextSequence++, position + SegmentFormat.MARK_FRAME_BYTES, bytes - SegmentFormat.MARK_FRAME_BYTES);
        advance(bytes);
        tailVouchedFor = false;
    }

    private void advance(long bytes) {
        position += bytes;
        syncedEnd = new End(segment, position, nextSequence);
        segment.fileBytes = Math.max(segment.fileBytes, position);
        preparedBytesLeft = segment.fileBytes - position;
        writtenBytes.addAndGet(bytes);
    }

    /**
     * A large segment is not worth leaving early for a prepared one: its syncs carry so much that growing costs little.
     */
    private boolean isGrowing() {
        return position >= segment.fileBytes && position < segmentBytes / 2;
    }

    private void roll() throws IOException {
        rollTo(spares.take());
    }

    private void rollTo(SpareSegments.Spare spare) throws IOException {
        Segment previous = segment;
        long previousEnd = position;

        // Opened first: once the file has its name, nothing may keep the log from going on in it.
        DiskFile next = disk.open(spare.name());
        try {
            segment = begin(disk, spare, nextSequence);
        } catch (IOException e) {
            next.close();
            throw e;
        }
        DiskFile previousFile = file;
        file = next;
        file.renamedTo(segment.name());
        position = FileHeader.BYTES;
        segments.put(segment);
        syncedEnd = new End(segment, position, nextSequence);
        try (previousFile) {
            if (previous.first < nextSequence) {
                out.cutTo(0);
                SegmentFormat.writeEndMark(out, nextSequence, previous.salt);
                out.writeTo(previousFile, previousEnd);
            }
        } finally {
            // From here on the file may be reused.
            previous.until = nextSequence;
            endsSegment = false;
        }
    }
}
