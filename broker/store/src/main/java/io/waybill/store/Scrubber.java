package io.waybill.store;

import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.FileHeader;
import io.waybill.store.format.FrameScanner;
import io.waybill.store.format.IndexedBlock;
import io.waybill.store.format.MirroredFile;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads all of the store again and again, slowly, so that damage is found before a consumer meets it. */
final class Scrubber {

    private static final Logger LOG = LoggerFactory.getLogger(Scrubber.class);

    /** Half a segment a second. */
    private static final int TICKS_PER_SEGMENT = 8;

    private static final int MIN_TICKS_BETWEEN_PASSES = 40;
    private static final int PAUSE_PER_TICK_OF_A_PASS = 10;

    private final Disk disk;
    private final Segments segments;
    private final IndexFiles index;
    private final Checkpoints checkpoints;
    private final LogWriter writer;
    private final long segmentBytes;
    private final CheckpointSchedule schedule;
    private final ArrayDeque<LongSupplier> pass = new ArrayDeque<>();

    private long allowedBytes;
    private long ticks;
    private long passBegan;
    private long nextPass = MIN_TICKS_BETWEEN_PASSES;
    private final AtomicLong scrubbedBytes = new AtomicLong();
    private volatile NavigableMap<Long, Long> damagedRecords = Collections.emptyNavigableMap();

    /** It asks the schedule for a compaction, which rewrites a damaged segment if it can get all that is live in it. */
    Scrubber(
            Disk disk,
            Segments segments,
            IndexFiles index,
            Checkpoints checkpoints,
            LogWriter writer,
            long segmentBytes,
            CheckpointSchedule schedule) {
        this.disk = disk;
        this.segments = segments;
        this.index = index;
        this.checkpoints = checkpoints;
        this.writer = writer;
        this.segmentBytes = segmentBytes;
        this.schedule = schedule;
    }

    long scrubbedBytes() {
        return scrubbedBytes.get();
    }

    NavigableMap<Long, Long> damagedRecords() {
        return damagedRecords;
    }

    /** On the thread that compacts, so that no file changes under it. */
    void tick() {
        boolean looksAgain = ++ticks % MIN_TICKS_BETWEEN_PASSES == 0;
        Optional<Segment> suspect =
                segments.list().stream().filter(each -> each.suspect).findFirst();
        suspect.ifPresent(this::scrub);
        List<Segment> damaged =
                segments.list().stream().filter(Segment::isDamaged).toList();
        if (looksAgain && !damaged.isEmpty()) {
            // An I/O error may have passed.
            scrub(damaged.get((int) (ticks / MIN_TICKS_BETWEEN_PASSES % damaged.size())));
            schedule.askAgain();
        }
        if (pass.isEmpty() && ticks >= nextPass) {
            passBegan = ticks;
            pass.add(checkpoints::scrub);
            index.list().forEach(file -> pass.add(() -> scrub(file)));
            segments.list().forEach(segment -> pass.add(() -> scrub(segment)));
        }
        allowedBytes = Math.min(0, allowedBytes) + segmentBytes / TICKS_PER_SEGMENT;
        while (allowedBytes > 0 && !pass.isEmpty()) {
            long bytes = pass.removeFirst().getAsLong();
            allowedBytes -= bytes;
            scrubbedBytes.addAndGet(bytes);
            nextPass = ticks + Math.max(MIN_TICKS_BETWEEN_PASSES, PAUSE_PER_TICK_OF_A_PASS * (ticks - passBegan));
        }
        publish();
    }

    /** Checks one file out of turn, on the same thread. */
    boolean isIntact(String name) {
        if (name.equals(FileNames.CHECKPOINT)) {
            return checkpoints.scrub() > 0;
        }
        if (FileNames.isSegment(name)) {
            Segment segment = segments.holding(FileNames.firstSequence(name));
            if (segment != null) {
                scrub(segment);
            }
            return segment == null || !segment.isDamaged();
        }
        return index.list().stream()
                .filter(file -> file.number == IndexedBlock.fileNumber(name))
                .allMatch(file -> {
                    scrub(file);
                    return !file.damaged;
                });
    }

    void publish() {
        NavigableMap<Long, Long> now = new TreeMap<>();
        segments.list().stream()
                .flatMap(segment -> segment.gaps.stream())
                .filter(gap -> gap.until() > gap.first())
                .forEach(gap -> now.put(gap.first(), gap.until()));
        if (!now.equals(damagedRecords)) {
            damagedRecords = Collections.unmodifiableNavigableMap(now);
        }
    }

    private long scrub(Segment segment) {

        segment.suspect = false;
        if (!segments.contains(segment)) {
            return 0;
        }
        LogWriter.End end = writer.syncedEnd();
        boolean open = end.segment() == segment;
        long until = open ? end.nextSequence() : segment.until;
        if (until == Segment.OPEN) {
            // The writer is just leaving it.
            return 0;
        }
        List<Segment.Gap> gaps = gapsOf(segment, until);
        SegmentIndex known = segment.index;
        if (known != null && known.hasHoles) {
            if (open) {
                writer.endSegmentSoon();
            } else {
                segment.index = null;
            }
        }

        if (!gaps.equals(segment.gaps)) {
            gaps.stream()
                    .limit(1)
                    .forEach(gap -> LOG.error(
                            "The store is damaged: {} at offset {}: {}. Any message that was stored there is quarantined",
                            disk.describe(segment.name()),
                            gap.offset(),
                            gap.what()));
            segment.gaps = gaps;
            if (open && !gaps.isEmpty()) {
                writer.endSegmentSoon();
            }
            schedule.askForOne();
        }
        return open ? end.offset() : segment.fileBytes;
    }

    private List<Segment.Gap> gapsOf(Segment segment, long until) {
        List<Segment.Gap> gaps = new ArrayList<>();
        try (DiskFile file = disk.open(segment.name())) {
            try {
                FileHeader.read(file, FileHeader.Kind.SEGMENT, segment.name());
            } catch (IOException e) {
                gaps.add(new Segment.Gap(segment.first, segment.first, 0, "its header is damaged"));
            }
            gaps.addAll(segment.scan(disk, until, Segment.OPEN, (sequence, frame, offset) -> {}));
            return gaps;
        } catch (NoSuchFileException e) {
            return List.of(new Segment.Gap(segment.first, until, 0, Segment.MISSING));
        } catch (IOException e) {
            LOG.warn("Cannot check {} for now: {}", disk.describe(segment.name()), e.getMessage());
            return segment.gaps;
        }
    }

    private long scrub(IndexFiles.IndexFile file) {
        if (!index.has(file.number)) {
            return 0;
        }
        try (DiskFile whole = disk.open(IndexedBlock.fileName(file.number))) {
            if (whole.size() != 2 * file.bytes || !isIntact(whole, file) || !isIntact(new MirroredFile(whole), file)) {
                index.markDamaged(file);
            }
        } catch (IOException e) {
            index.markDamaged(file);
        }
        return 2 * file.bytes;
    }

    private static boolean isIntact(DiskFile copy, IndexFiles.IndexFile file) throws IOException {
        FileHeader.read(copy, FileHeader.Kind.INDEX, "");
        FrameScanner frames = new FrameScanner(copy, IndexedBlock.salt(file.number));
        BinaryReader frame = frames.next();
        while (frame != null) {
            frame = frames.next();
        }
        return frames.offset() == file.bytes;
    }
}
