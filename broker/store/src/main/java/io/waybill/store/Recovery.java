package io.waybill.store;

import io.waybill.core.state.BrokerState;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.DamagedStoreException;
import io.waybill.store.format.FileHeader;
import io.waybill.store.format.FileImage;
import io.waybill.store.format.FrameScanner;
import io.waybill.store.format.Frames;
import io.waybill.store.format.IndexedBlock;
import io.waybill.store.format.SegmentFormat;
import java.io.IOException;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Rebuilds the state from the checkpoint and the log after it. It changes no file until it has found all in order. */
final class Recovery {

    /** Where the log goes on. */
    record Tail(Segment segment, long offset, long nextSequence, long replayedBytes) {}

    private final Disk disk;
    private final BrokerState state;
    private final Segments segments;
    private final NavigableSet<Long> unclaimed = new TreeSet<>();
    private final Checkpoints checkpoints;
    private final IndexFiles indexFiles;
    private long replayedFrom;
    private long replayedBytes;

    Recovery(Disk disk, BrokerState state, Segments segments, Checkpoints checkpoints, IndexFiles indexFiles) {
        this.checkpoints = checkpoints;
        this.indexFiles = indexFiles;
        this.disk = disk;
        this.state = state;
        this.segments = segments;
    }

    Tail run(SpareSegments spares) throws IOException {
        // What a killed process renamed may not be durable yet, and from here on it is relied upon.
        disk.syncFolder();
        List<String> names = disk.list();
        names.stream().filter(FileNames::isSegment).forEach(name -> unclaimed.add(FileNames.firstSequence(name)));
        boolean hasCheckpoint = names.contains(FileNames.CHECKPOINT);
        if (!hasCheckpoint && unclaimed.isEmpty()) {
            deleteLeftovers(names);
            Segment first = LogWriter.begin(disk, spares.take(), 1);
            segments.put(first);
            return new Tail(first, FileHeader.BYTES, 1, 0);
        }
        if (!hasCheckpoint && unclaimed.first() != 1) {
            throw new DamagedStoreException(disk.describe(FileNames.CHECKPOINT), "is missing");
        }
        long replayFrom = claimCheckpointed(hasCheckpoint ? checkpoints.read(state) : new long[] {1, Segment.OPEN});
        replayedFrom = state.sequence() + 1;
        Tail tail = replay(replayFrom);
        deleteLeftovers(names);
        return tail;
    }

    /** Takes the segments that the checkpoint has wholly absorbed, and returns the first of the others. */
    private long claimCheckpointed(long[] manifest) throws IOException {
        int at = 0;
        for (; manifest[at + 1] <= state.sequence() + 1; at += 2) {
            // Compaction after the checkpoint may have merged it into the one before.
            if (segments.holding(manifest[at]) == null) {
                claim(manifest[at], manifest[at + 1], true);
            }
        }
        return manifest[at];
    }

    /** Nothing is read from a segment that the checkpoint has absorbed but its header, which its frames can stand in for. */
    private Segment claim(long first, long until, boolean absorbed) throws IOException {
        if (!unclaimed.remove(first)) {
            throw Segment.missing(disk, first);
        }
        String name = FileNames.segment(first);
        try (DiskFile file = disk.open(name)) {
            Segment segment;
            try {
                segment = new Segment(
                        first, until, FileHeader.read(file, FileHeader.Kind.SEGMENT, disk.describe(name)), file.size());
            } catch (DamagedStoreException e) {
                if (!absorbed) {
                    throw e;
                }
                int salt = FileImage.read(disk, name)
                        .guessSalt(frame -> SegmentFormat.place(frame) >= first && SegmentFormat.place(frame) <= until);
                segment = new Segment(first, until, new FileHeader(FileHeader.Kind.SEGMENT, salt, until), file.size());
                segment.suspect = true;
            }
            segments.put(segment);
            return segment;
        }
    }

    private Tail replay(long from) throws IOException {
        for (long first = from; ; ) {
            Long next = unclaimed.higher(first);
            Segment segment = claim(first, next == null ? Segment.OPEN : next, false);
            if (segment.compacted) {
                throw new DamagedStoreException(
                        disk.describe(FileNames.CHECKPOINT), "is missing or older than the log");
            }
            SegmentIndex index = new SegmentIndex();
            segment.index = index;
            Segment.RecordVisitor apply = (sequence, frame, offset) -> {
                index.add(sequence, offset, Frames.size(frame));
                apply(segment, sequence, frame, offset);
            };
            if (next == null) {
                Tail tail = replayLast(segment, apply);
                index.hasHoles = segment.suspect;
                return tail;
            }
            segment.suspect = !segment.scan(disk, next, replayedFrom, apply).isEmpty();
            index.hasHoles = segment.suspect;
            first = next;
        }
    }

    private void apply(Segment segment, long sequence, BinaryReader frame, long offset) throws IOException {
        if (sequence > state.sequence()) {
            try {
                state.apply(SegmentFormat.read(frame));
            } catch (IllegalArgumentException | IllegalStateException e) {
                throw segment.senseless(disk, offset, e);
            }
            replayedBytes += Frames.size(frame);
        }
    }

    private Tail replayLast(Segment segment, Segment.RecordVisitor apply) throws IOException {
        try (DiskFile file = disk.open(segment.name())) {
            FrameScanner frames = new FrameScanner(file, segment.salt);
            try {
                return replayLast(segment, file, frames, apply);
            } catch (IllegalArgumentException e) {
                throw segment.senseless(disk, frames.offset(), e);
            }
        }
    }

    private Tail replayLast(Segment segment, DiskFile file, FrameScanner frames, Segment.RecordVisitor apply)
            throws IOException {
        long lastMark = FileHeader.BYTES;
        long next = segment.first;
        for (BinaryReader frame = frames.next(); frame != null || next < replayedFrom; frame = frames.next()) {
            if (frame == null) {
                // The checkpoint stands in for these records, so their damage costs only their own messages.
                long offset = frames.offset();
                next = frames.skipDamage(next, replayedFrom);
                if (next == 0) {
                    throw segment.damaged(disk, offset);
                }
                segment.suspect = true;
                lastMark = -1;
                continue;
            }
            long sequence = SegmentFormat.sequence(frame);
            if (sequence != 0) {
                if (!segment.isInTurn(sequence, next)) {
                    throw new IllegalArgumentException(
                            "record " + sequence + " stands where record " + next + " belongs");
                }
                lastMark = lastMark < 0 ? frames.offset() : lastMark;
                apply.visit(sequence, frame, frames.offset());
                next = sequence + 1;
            } else if (SegmentFormat.isEndMark(frame)) {
                throw Segment.missing(disk, next);
            } else {
                lastMark = frames.offset();
            }
        }
        long end = frames.offset();
        if (next != state.sequence() + 1 || frames.findsMarkBeyond()) {
            throw segment.damaged(disk, end);
        }
        secure(file, lastMark, end);
        segment.fileBytes = end;
        return new Tail(segment, end, next, replayedBytes);
    }

    /**
     * Cuts the torn tail, and writes the last batch again. If its sync had failed, the kernel would go on showing it
     * without ever writing it.
     */
    private static void secure(DiskFile file, long lastMark, long end) throws IOException {
        byte[] batch = new byte[(int) (end - lastMark)];
        file.write(lastMark, batch, 0, file.read(lastMark, batch, 0, batch.length));
        file.truncate(end);
        file.sync();
    }

    private void deleteLeftovers(List<String> names) throws IOException {
        for (String name : names) {
            if (FileNames.isUnfinished(name)
                    || (IndexedBlock.fileNumber(name) != 0 && !indexFiles.has(IndexedBlock.fileNumber(name)))
                    || (FileNames.isSegment(name) && unclaimed.contains(FileNames.firstSequence(name)))) {
                disk.delete(name);
            }
        }
    }
}
