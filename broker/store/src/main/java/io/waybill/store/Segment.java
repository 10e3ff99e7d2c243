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
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One file of the log. As written it has every record of its range; once compacted, only those that still matter. */
final class Segment {

    /** The end of the segment that is being written. */
    static final long OPEN = Long.MAX_VALUE;

    static final String MISSING = "the file is missing";

    private static final String BROKEN = "a record is cut or fails its checksum";

    /** The records from {@code first} up to {@code until} cannot be read. It has none if only a mark is damaged. */
    record Gap(long first, long until, long offset, String what) {}

    @FunctionalInterface
    interface RecordVisitor {
        void visit(long sequence, BinaryReader frame, long offset) throws IOException;

        default void missed(Gap gap) throws IOException {}
    }

    final long first;
    final int salt;
    final boolean compacted;

    /** The sequence after its last. */
    volatile long until;

    volatile long fileBytes;
    /** Null until something is read from a segment that this process neither wrote nor replayed. */
    volatile @Nullable SegmentIndex index;

    /** What the last look at all of it found. */
    volatile List<Gap> gaps = List.of();

    /** A read has met damage that is not among those. */
    volatile boolean suspect;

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

    /** Visits every record of a segment that is no longer written, and goes on past any damage. */
    List<Gap> scan(Disk disk, RecordVisitor visitor) throws IOException {
        return scan(disk, until, OPEN, visitor);
    }

    /** Visits the records before {@code end}. Damage to one from {@code neededFrom} on is thrown. */
    List<Gap> scan(Disk disk, long end, long neededFrom, RecordVisitor visitor) throws IOException {
        try (DiskFile file = disk.open(name())) {
            FrameScanner frames = new FrameScanner(file, salt);
            if (neededFrom == OPEN) {
                frames.tolerateUnreadable();
            }
            return scan(disk, frames, end, neededFrom, visitor);
        }
    }

    private List<Gap> scan(Disk disk, FrameScanner frames, long end, long neededFrom, RecordVisitor visitor)
            throws IOException {
        List<Gap> gaps = new ArrayList<>();
        for (long next = first; next < end || compacted; ) {
            BinaryReader frame = frames.next();
            long place = frame == null ? 0 : SegmentFormat.placeIfAny(frame);
            boolean ends = frame != null && place != 0 && SegmentFormat.isEndMark(frame);
            if (compacted && (ends || (frame == null && frames.isAtEndOfFile()))) {
                break;
            }
            if (frame != null && !ends && isInTurn(place, next)) {
                if (SegmentFormat.isRecord(frame)) {
                    visitor.visit(place, frame, frames.offset());
                    next = place + 1;
                }
                continue;
            }
            long offset = frames.offset();
            long resumes = next >= neededFrom ? 0 : frames.skipDamage(next, end);
            long gapEnd = resumes == 0 ? end : resumes;
            if (gapEnd > neededFrom) {
                throw ends ? missing(disk, next) : damaged(disk, offset);
            }
            String failure = frames.readFailure();
            Gap gap = new Gap(next, gapEnd, offset, failure == null ? BROKEN : "an I/O error (" + failure + ")");
            gaps.add(gap);
            visitor.missed(gap);
            if (resumes == 0) {
                break;
            }
            next = resumes;
        }
        return gaps;
    }

    /** Reading by sequence relies on their order. */
    boolean isInTurn(long sequence, long next) {
        return compacted ? sequence >= next && sequence < until : sequence == next;
    }

    void suspectIf(boolean newDamage) {
        if (newDamage) {
            suspect = true;
        }
    }

    boolean isDamaged() {
        return !gaps.isEmpty();
    }

    boolean isKnownToBeMissing() {
        return isDamaged() && gaps.get(0).what().equals(MISSING);
    }

    boolean isKnownToLack(long sequence) {
        return gaps.stream().anyMatch(gap -> gap.first() <= sequence && sequence < gap.until());
    }

    SegmentIndex index(Disk disk) throws IOException {
        SegmentIndex known = index;
        if (known != null) {
            return known;
        }
        SegmentIndex built = new SegmentIndex();
        List<Gap> met = scan(disk, (sequence, frame, offset) -> built.add(sequence, offset, Frames.size(frame)));
        built.hasHoles = !met.isEmpty();
        index = built;
        suspectIf(!met.equals(gaps));
        return built;
    }

    DamagedStoreException damaged(Disk disk, long offset) {
        return new DamagedStoreException(disk.describe(name()), offset, BROKEN);
    }

    /** For a frame that passes its checksum, and still cannot be what the store wrote. */
    DamagedStoreException senseless(Disk disk, long offset, RuntimeException why) {
        return new DamagedStoreException(disk.describe(name()), offset, String.valueOf(why.getMessage()));
    }

    static DamagedStoreException missing(Disk disk, long first) {
        return new DamagedStoreException(disk.describe(FileNames.segment(first)), "is missing");
    }
}
