package io.waybill.store;

import io.waybill.core.record.LogRecord;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.Frames;
import io.waybill.store.format.SegmentFormat;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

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

    synchronized Map<Long, LogRecord> read(long[] sequences) throws IOException {
        Arrays.sort(sequences);
        Map<Long, LogRecord> found = new HashMap<>(2 * sequences.length);
        for (int next = 0; next < sequences.length; ) {
            Segment segment = segments.holding(sequences[next]);
            SegmentIndex.Block block =
                    segment == null ? null : segment.index(disk).find(sequences[next]);
            if (segment == null || block == null) {
                next++;
                continue;
            }
            int from = next;
            while (next < sequences.length && sequences[next] < block.untilSequence()) {
                next++;
            }
            readBlock(segment, block, Arrays.copyOfRange(sequences, from, next), found);
        }
        return found;
    }

    /** One block's worth of consecutive records, from this sequence or else from the next whole segment. */
    synchronized List<LogRecord> readOn(long sequence) throws IOException {
        Segment segment = segments.wholeFrom(sequence);
        long from = segment == null ? sequence : Math.max(sequence, segment.first);
        SegmentIndex.Block block = segment == null ? null : segment.index(disk).find(from);
        if (segment == null || block == null) {
            return List.of();
        }
        Map<Long, LogRecord> found = new LinkedHashMap<>();
        readBlock(segment, block, LongStream.range(from, block.untilSequence()).toArray(), found);
        return List.copyOf(found.values());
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
        int end = file(segment).read(block.offset(), bytes, 0, block.length());
        long sequence = 0;
        for (int at = 0; at < block.length() && sequence < wanted[wanted.length - 1]; ) {
            BinaryReader frame = Frames.at(bytes, at, end);
            if (frame == null || !Frames.isIntact(frame, segment.salt)) {
                throw segment.damaged(disk, block.offset() + at);
            }
            try {
                sequence = SegmentFormat.sequence(frame);
                if (Arrays.binarySearch(wanted, sequence) >= 0) {
                    found.put(sequence, SegmentFormat.read(frame));
                }
            } catch (IllegalArgumentException e) {
                throw segment.senseless(disk, block.offset() + at, e);
            }
            at += Frames.size(frame);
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
