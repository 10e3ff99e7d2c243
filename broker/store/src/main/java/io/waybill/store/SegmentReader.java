package io.waybill.store;

import io.waybill.core.record.LogRecord;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.FrameScanner;
import io.waybill.store.format.Frames;
import io.waybill.store.format.SegmentFormat;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Reads records by sequence, a block at a time. Its lock keeps a segment's file from being replaced under a read. */
final class SegmentReader {

    private static final int MAX_OPEN_FILES = 32;
    private static final int KEPT_BUFFER_BYTES = 64 << 10;

    @FunctionalInterface
    interface FileChange {
        void run() throws IOException;
    }

    private final Disk disk;
    private final Segments segments;
    private final Map<Segment, DiskFile> open = new LinkedHashMap<>(MAX_OPEN_FILES, 0.75f, true);
    private final byte[] keptBuffer = new byte[KEPT_BUFFER_BYTES];

    SegmentReader(Disk disk, Segments segments) {
        this.disk = disk;
        this.segments = segments;
    }

    /** Leaves out those that it cannot read, and marks their segments for the scrub. */
    synchronized Map<Long, LogRecord> read(long[] sequences) {
        Arrays.sort(sequences);
        Map<Long, LogRecord> found = new HashMap<>(2 * sequences.length);
        for (int next = 0; next < sequences.length; ) {
            int from = next++;
            Segment segment = segments.holding(sequences[from]);
            if (segment == null || segment.isKnownToLack(sequences[from])) {
                continue;
            }
            try {
                SegmentIndex.Block block = segment.index(disk).find(sequences[from]);
                while (block != null && next < sequences.length && sequences[next] < block.untilSequence()) {
                    next++;
                }
                if (block != null) {
                    readBlock(segment, block, Arrays.copyOfRange(sequences, from, next), found);
                }
            } catch (IOException e) {
                segment.suspect = true;
            }
        }
        return found;
    }

    /** Up to one block's worth of consecutive records, from this sequence or else from the next that it has. */
    synchronized List<LogRecord> readOn(long sequence) throws IOException {
        for (long from = sequence; ; ) {
            Segment segment = segments.wholeFrom(from);
            if (segment == null) {
                return List.of();
            }
            SegmentIndex index = segment.index(disk);
            from = Math.max(from, Math.max(segment.first, index.firstSequence()));
            SegmentIndex.Block block = index.find(from);
            if (block == null && segment.until == Segment.OPEN) {
                return List.of();
            }
            Map<Long, LogRecord> found = new LinkedHashMap<>();
            if (block != null) {
                readBlock(
                        segment,
                        block,
                        LongStream.range(from, block.untilSequence()).toArray(),
                        found);
            }
            if (!found.isEmpty()) {
                return Stream.iterate(
                                found.values().iterator().next(),
                                Objects::nonNull,
                                each -> found.get(each.sequence() + 1))
                        .toList();
            }
            // The segment may have ended, with more records, since its index was asked.
            from = block != null ? block.untilSequence() : index.find(from) == null ? segment.until : from;
        }
    }

    /** Runs a change to this segment's file while nothing reads it. */
    synchronized void retire(Segment segment, FileChange change) throws IOException {
        DiskFile file = open.remove(segment);
        if (file != null) {
            file.close();
        }
        change.run();
    }

    synchronized void close() throws IOException {
        for (DiskFile file : open.values()) {
            file.close();
        }
        open.clear();
    }

    private void readBlock(Segment segment, SegmentIndex.Block block, long[] wanted, Map<Long, LogRecord> found)
            throws IOException {
        byte[] bytes = block.length() <= KEPT_BUFFER_BYTES ? keptBuffer : new byte[block.length()];
        DiskFile file = file(segment);
        int end = block.length();
        try {
            end = file.read(block.offset(), bytes, 0, end);
        } catch (IOException somewhere) {
            FrameScanner.readSectors(file, block.offset(), bytes, end);
        }
        long sequence = 0;
        for (int at = 0; at < block.length() && sequence < wanted[wanted.length - 1]; ) {
            BinaryReader frame = Frames.at(bytes, at, end);
            long place = frame == null ? 0 : SegmentFormat.placeIfAny(frame);
            if (frame == null
                    || place < segment.first
                    || place > block.untilSequence()
                    || !Frames.isIntact(frame, segment.salt)) {
                // The next intact frame may start at any byte.
                segment.suspectIf(!segment.isDamaged());
                at++;
                continue;
            }
            if (SegmentFormat.isRecord(frame)) {
                sequence = place;
                if (Arrays.binarySearch(wanted, sequence) >= 0) {
                    decode(segment, frame, found);
                }
            }
            at += Frames.size(frame);
        }
    }

    private static void decode(Segment segment, BinaryReader frame, Map<Long, LogRecord> found) {
        try {
            LogRecord record = SegmentFormat.read(frame);
            found.put(record.sequence(), record);
        } catch (IllegalArgumentException senseless) {
            segment.suspect = true;
        }
    }

    private DiskFile file(Segment segment) throws IOException {
        DiskFile file = open.get(segment);
        if (file == null) {
            if (open.size() == MAX_OPEN_FILES) {
                retire(open.keySet().iterator().next(), () -> {});
            }
            file = disk.open(segment.name());
            open.put(segment, file);
        }
        return file;
    }
}
