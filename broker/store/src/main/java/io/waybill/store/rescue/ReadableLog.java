package io.waybill.store.rescue;

import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.LongIntHashMap;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.store.FileNames;
import io.waybill.store.SequenceBitmap;
import io.waybill.store.disk.Disk;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.FileImage;
import io.waybill.store.format.Frames;
import io.waybill.store.format.SegmentFormat;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The records of a store that can still be read, by sequence. It has one segment in memory at a time. */
final class ReadableLog implements SegmentScan.Listener {

    /**
     * Records that are not there, through damage or because the store no longer needed them.
     *
     * @param seeming if it is one record, what its broken frame decodes to
     * @param recordKind if it is one record, what that did according to the trace, or else to {@code seeming}
     */
    record Gap(long first, long until, @Nullable Change seeming, LogEvidence.@Nullable RecordKind recordKind) {}

    interface Visitor {
        void visit(LogRecord record) throws IOException;

        default void meet(Gap gap) throws IOException {}
    }

    /** What the broken frames say of the messages that they held. */
    final Map<Long, LogEvidence.Send> glimpsedSends = new HashMap<>();

    final Map<Integer, BacklogDefinition> createdBacklogs = new HashMap<>();

    private final Disk disk;
    private final DamageReport report;
    private final NavigableMap<Long, SegmentScan> segments = new TreeMap<>();
    private final SequenceBitmap readable = new SequenceBitmap();
    private final SequenceBitmap messages = new SequenceBitmap();
    private final Map<Long, Change> glimpsed = new HashMap<>();
    private final Map<Long, LogEvidence.RecordKind> recordKinds = new HashMap<>();
    private @Nullable Loaded loaded;
    private boolean endLost;
    private long reached;

    private record Loaded(SegmentScan segment, FileImage image, LongIntHashMap offsets, long[] sequences) {}

    ReadableLog(Disk disk, DamageReport report) {
        this.disk = disk;
        this.report = report;
    }

    /** Scans the segments that a start would use. The others are leftovers, which it would delete. */
    void scan(NavigableSet<Long> files, long[] manifest) throws IOException {
        int last = manifest.length - 2;
        for (int at = 0; at < last; at += 2) {
            // Compaction after the checkpoint may have merged it into the one before.
            if (manifest[at] >= until() && files.contains(manifest[at])) {
                scan(manifest[at], manifest[at + 1]);
            } else if (manifest[at] >= until()) {
                report.damage.add(Damage.missing(FileNames.segment(manifest[at])));
            }
        }
        if (!files.contains(manifest[last]) && manifest[last] >= until()) {
            report.damage.add(Damage.missing(FileNames.segment(manifest[last])));
        }
        scan(files.tailSet(manifest[last], true), manifest[last]);
    }

    /** Scans all of these. From the sequence {@code wholeFrom} on, no segment may be missing between them. */
    void scan(NavigableSet<Long> files, long wholeFrom) throws IOException {
        endLost = true;
        for (long first : files) {
            if (first < until()) {
                continue;
            }
            Long next = files.higher(first);
            SegmentScan segment = scan(first, next == null ? Long.MAX_VALUE : next);
            boolean goesOn = segment.ended || segment.compacted;
            endLost = goesOn || segment.illegible;
            if (goesOn && !files.contains(segment.until) && (next == null || segment.until > wholeFrom)) {
                report.damage.add(Damage.missing(FileNames.segment(segment.until)));
            }
        }
    }

    /** The sequence after the last record that it knows of. */
    long until() {
        return Math.max(reached, segments.isEmpty() ? 1 : segments.lastEntry().getValue().until);
    }

    /** Something else proves that the log went this far. */
    void reach(long until) {
        reached = until;
    }

    /** Asks about the records that are missing singly. */
    void consult(LogEvidence evidence) throws IOException {
        recordKinds.putAll(evidence.recordKinds(
                sequence -> !has(sequence) && has(sequence - 1) && (has(sequence + 1) || sequence + 1 == until())));
    }

    /** Whether the log went on beyond {@link #until}. */
    boolean isEndLost() {
        return endLost;
    }

    /** Whether any segment from this sequence on was rewritten, which only a checkpoint beyond it allows. */
    boolean isCompactedFrom(long sequence) {
        return segments.tailMap(sequence).values().stream().anyMatch(segment -> segment.compacted);
    }

    boolean has(long sequence) {
        return readable.contains(sequence);
    }

    boolean hasMessage(long sequence) {
        return messages.contains(sequence);
    }

    /** The file that has this record, or should have. */
    String fileOf(long sequence) {
        return FileNames.segment(Objects.requireNonNullElse(segments.floorKey(sequence), sequence));
    }

    long offsetOf(long sequence) throws IOException {
        return load(segments.floorEntry(sequence).getValue()).offsets().get(sequence);
    }

    /** Of a record that it {@link #has}. */
    BinaryReader frame(long sequence) throws IOException {
        Loaded file = load(segments.floorEntry(sequence).getValue());
        return frameAt(file.segment(), file.image(), file.offsets().get(sequence));
    }

    LogRecord record(long sequence) throws IOException {
        return SegmentFormat.read(frame(sequence));
    }

    /** Of a record for which {@link #hasMessage} holds. */
    Change.Stored message(long sequence) throws IOException {
        return (Change.Stored) record(sequence).change();
    }

    void forEach(long from, long until, Visitor visitor) throws IOException {
        long next = from;
        for (SegmentScan segment : segments.headMap(until).values()) {
            for (long sequence : segment.until > from ? load(segment).sequences() : new long[0]) {
                if (sequence >= next && sequence < until) {
                    visitGap(next, sequence, visitor);
                    visitor.visit(record(sequence));
                    next = sequence + 1;
                }
            }
        }
        visitGap(next, until, visitor);
    }

    @Override
    public void found(LogRecord record) {
        report.records++;
        readable.add(record.sequence());
        if (record.change() instanceof Change.Stored) {
            messages.add(record.sequence());
        } else if (record.change() instanceof Change.BacklogCreated created) {
            createdBacklogs.put(created.backlog(), created.definition());
        }
    }

    @Override
    public void glimpsed(LogRecord record, boolean whole) {
        Change change = record.change();
        if (change instanceof Change.Stored stored) {
            change = stored.withoutBody();
            if (stored.onDisk() || stored.message().persistent()) {
                List<Integer> backlogs =
                        whole ? IntStream.of(stored.backlogs()).boxed().toList() : null;
                glimpsedSends.put(
                        record.sequence(),
                        new LogEvidence.Send(record.sequence(), stored.message().id(), backlogs));
            }
        }
        if (whole) {
            glimpsed.put(record.sequence(), change);
            boolean commits = change instanceof Change.Committed || change instanceof Change.Prepared;
            recordKinds.put(
                    record.sequence(),
                    change instanceof Change.Stored
                            ? LogEvidence.RecordKind.SEND
                            : commits ? LogEvidence.RecordKind.COMMIT : LogEvidence.RecordKind.OTHER);
        }
    }

    private SegmentScan scan(long first, long until) throws IOException {
        SegmentScan segment = new SegmentScan(first, until, report, this);
        segment.read(disk);
        segments.put(first, segment);
        return segment;
    }

    private void visitGap(long first, long until, Visitor visitor) throws IOException {
        if (first < until) {
            visitor.meet(
                    until == first + 1
                            ? new Gap(first, until, glimpsed.get(first), recordKinds.get(first))
                            : new Gap(first, until, null, null));
        }
    }

    private Loaded load(SegmentScan segment) throws IOException {
        if (loaded == null || loaded.segment().first != segment.first) {
            loaded = null;
            FileImage image = FileImage.read(disk, segment.name);
            LongIntHashMap offsets = new LongIntHashMap();
            LongArrayList sequences = new LongArrayList();
            for (FileImage.Run run : segment.runs) {
                for (int at = run.start(); at < run.end(); ) {
                    BinaryReader frame = frameAt(segment, image, at);
                    long sequence = sequenceOf(frame);
                    if (has(sequence) && offsets.putIfAbsent(sequence, at)) {
                        sequences.add(sequence);
                    }
                    at += Frames.size(frame);
                }
            }
            loaded = new Loaded(segment, image, offsets, sequences.toArray());
        }
        return loaded;
    }

    private static long sequenceOf(BinaryReader frame) {
        try {
            return SegmentFormat.sequence(frame);
        } catch (IllegalArgumentException reportedByScan) {
            return 0;
        }
    }

    private BinaryReader frameAt(SegmentScan segment, FileImage image, int offset) throws IOException {
        BinaryReader frame = image.intactAt(offset, segment.salt);
        if (frame == null) {
            throw new IOException(disk.describe(segment.name) + " reads differently each time at offset " + offset
                    + "; copy the folder to a sound disk first");
        }
        return frame;
    }
}
