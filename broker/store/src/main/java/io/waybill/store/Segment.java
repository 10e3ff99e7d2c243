package io.waybill.store;

import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.DamagedStoreException;
import io.waybill.store.format.FileHeader;
import io.waybill.store.format.FrameScanner;
import io.waybill.store.format.Frames;
import io.waybill.store.format.SegmentFormat;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One file of the log. As written it has every record of its range; once compacted, only those that still matter. */
final class Segment {

    /** The end of the segment that is being written. */
    static final long OPEN = Long.MAX_VALUE;

    @FunctionalInterface
    interface RecordVisitor {
        void visit(long sequence, BinaryReader frame, long offset) throws IOException;
    }

    final long first;
    final int salt;
    final boolean compacted;

    /** The sequence after its last. */
    volatile long until;

    volatile long fileBytes;
    /** Null until something is read from a segment that this process neither wrote nor replayed. */
    volatile @Nullable SegmentIndex index;

    Segment(long first, long until, FileHeader header, long fileBytes) {
        this.first = first;
        this.salt = header.salt();
        this.compacted = header.coversUntil() != 0;
        this.until = compacted ? header.coversUntil() : until;
        this.fileBytes = fileBytes;
    }

    String name() {
        return FileNames.segment(first);
    }

    /** Visits every record of a segment that is no longer written, checking that none is missing or damaged. */
    void scan(Disk disk, RecordVisitor visitor) throws IOException {
        try (DiskFile file = disk.open(name())) {
            FrameScanner frames = new FrameScanner(file, salt);
            try {
                scan(disk, frames, visitor);
            } catch (IllegalArgumentException e) {
                throw senseless(disk, frames.offset(), e);
            }
        }
    }

    private void scan(Disk disk, FrameScanner frames, RecordVisitor visitor) throws IOException {
        for (long next = first; next < until || compacted; ) {
            BinaryReader frame = frames.next();
            if (frame == null && compacted && frames.isAtEndOfFile()) {
                return;
            }
            if (frame == null) {
                throw damaged(disk, frames.offset());
            }
            if (SegmentFormat.isEndMark(frame)) {
                throw missing(disk, next);
            }
            long sequence = SegmentFormat.sequence(frame);
            if (sequence != 0) {
                requireInTurn(sequence, next);
                visitor.visit(sequence, frame, frames.offset());
                next = sequence + 1;
            }
        }
    }

    /** Reading by sequence relies on their order. */
    void requireInTurn(long sequence, long next) {
        if (compacted ? sequence < next || sequence >= until : sequence != next) {
            throw new IllegalArgumentException("record " + sequence + " stands where record " + next + " belongs");
        }
    }

    SegmentIndex index(Disk disk) throws IOException {
        SegmentIndex known = index;
        if (known != null) {
            return known;
        }
        SegmentIndex built = new SegmentIndex();
        scan(disk, (sequence, frame, offset) -> built.add(sequence, offset, Frames.size(frame)));
        index = built;
        return built;
    }

    DamagedStoreException damaged(Disk disk, long offset) {
        return new DamagedStoreException(disk.describe(name()), offset, "a record is cut or fails its checksum");
    }

    /** For a frame that passes its checksum, and still cannot be what the store wrote. */
    DamagedStoreException senseless(Disk disk, long offset, RuntimeException why) {
        return new DamagedStoreException(disk.describe(name()), offset, String.valueOf(why.getMessage()));
    }

    static DamagedStoreException missing(Disk disk, long first) {
        return new DamagedStoreException(disk.describe(FileNames.segment(first)), "is missing");
    }
}
