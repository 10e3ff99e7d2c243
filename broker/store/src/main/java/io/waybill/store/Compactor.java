package io.waybill.store;

import io.waybill.core.record.LogRecord;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.disk.SyncedInSteps;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.BinaryWriter;
import io.waybill.store.format.FileHeader;
import io.waybill.store.format.SegmentFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Frees what a durable checkpoint no longer names. A dead segment goes. A mostly dead one is rewritten, together with
 * small neighbours, so that one old message pins neither a segment nor a file. Sequences do not change.
 */
final class Compactor {

    private static final String UNFINISHED = FileNames.unfinished("compaction");
    private static final int MAX_REWRITES_PER_PASS = 8;
    private static final int WRITE_BYTES = 256 << 10;
    private static final int RECORDS_PER_FETCH = 256;
    private static final Logger LOG = LoggerFactory.getLogger(Compactor.class);

    private final Disk disk;
    private final Segments segments;
    private final SpareSegments spares;
    private final SegmentReader reader;
    private final long segmentBytes;
    /** A segment that was sparse only once is usually being drained, and will be dead before a rewrite pays. */
    private Set<Segment> sparseLastTime = Set.of();

    private volatile @Nullable RecordSource peers;
    private final AtomicLong repairedRecords = new AtomicLong();

    Compactor(Disk disk, Segments segments, SpareSegments spares, SegmentReader reader, long segmentBytes) {
        this.disk = disk;
        this.segments = segments;
        this.spares = spares;
        this.reader = reader;
        this.segmentBytes = segmentBytes;
    }

    void repairFrom(RecordSource source) {
        peers = source;
    }

    boolean hasPeers() {
        return peers != null;
    }

    long repairedRecords() {
        return repairedRecords.get();
    }

    /**
     * Makes one pass.
     *
     * @param absorbed the segments that end before the checkpoint, in order
     * @return whether another pass could free more
     */
    boolean compact(List<Segment> absorbed, LiveRecords live, boolean urgent, DiskSharing sharing) throws IOException {
        Runnable freedOne = sharing.begin();
        List<Segment> kept = new ArrayList<>();
        List<Segment> damaged = new ArrayList<>();
        Set<Segment> sparse = new HashSet<>();
        for (Segment segment : absorbed) {
            if (live.bytesIn(segment) == 0) {
                reader.retire(segment, () -> segments.remove(segment));
                spares.recycle(segment);
                freedOne.run();
            } else {
                kept.add(segment);
                if (segment.isDamaged()) {
                    damaged.add(segment);
                } else if (isSparse(segment, live, urgent)) {
                    sparse.add(segment);
                }
            }
        }
        Set<Segment> ripe = new HashSet<>(sparse);
        if (!urgent) {
            ripe.retainAll(sparseLastTime);
        }
        sparseLastTime = sparse;
        for (Segment segment : damaged) {
            repair(segment, live);
        }
        List<List<Segment>> runs = runs(kept, ripe, live);
        for (List<Segment> run : runs.subList(0, Math.min(runs.size(), MAX_REWRITES_PER_PASS))) {
            rewrite(run, live);
            run.forEach(sparse::remove);
        }
        return !sparse.isEmpty();
    }

    private void repair(Segment segment, LiveRecords live) throws IOException {
        boolean lacksLive = segment.gaps.stream()
                .anyMatch(gap -> LongStream.range(gap.first(), gap.until()).anyMatch(live::contains));
        if ((!lacksLive || peers != null) && rewrite(List.of(segment), live)) {
            LOG.info("{} is whole again", disk.describe(segment.name()));
        }
    }

    private boolean isSparse(Segment segment, LiveRecords live, boolean urgent) {
        long deadBytes = segment.fileBytes - live.bytesIn(segment);
        return deadBytes > segment.fileBytes / (urgent ? 4 : 2) && deadBytes > segmentBytes / 64;
    }

    /** Neighbours that are ripe or small, as long as what is live in them fits in half a segment. */
    private List<List<Segment>> runs(List<Segment> kept, Set<Segment> ripe, LiveRecords live) {
        List<List<Segment>> runs = new ArrayList<>();
        List<Segment> run = null;
        long runBytes = 0;
        for (Segment segment : kept) {
            if (segment.isDamaged() || (!ripe.contains(segment) && segment.fileBytes >= segmentBytes / 8)) {
                run = null;
                continue;
            }
            if (run == null || runBytes + live.bytesIn(segment) > segmentBytes / 2) {
                run = new ArrayList<>();
                runs.add(run);
                runBytes = 0;
            }
            run.add(segment);
            runBytes += live.bytesIn(segment);
        }
        runs.removeIf(each -> each.size() == 1 && !ripe.contains(each.get(0)));
        return runs;
    }

    /** The new file takes the first one's name and says how far it reaches, so a crash leaves the others harmless.
     * It changes nothing, and returns false, if a live record is not to be had: the damaged bytes may yet serve a salvage. */
    private boolean rewrite(List<Segment> run, LiveRecords live) throws IOException {
        Segment first = run.get(0);
        FileHeader header = new FileHeader(FileHeader.Kind.SEGMENT, first.salt, run.get(run.size() - 1).until);
        Copy copy = new Copy(live, header.salt());
        Segment merged;
        try (DiskFile file = new SyncedInSteps(disk.create(UNFINISHED), () -> {})) {
            header.writeTo(file);
            merged = null;
            if (copy.all(run, file)) {
                file.sync();
                merged = new Segment(first.first, header.coversUntil(), header, file.size());
            }
        } catch (IOException e) {
            disk.delete(UNFINISHED);
            throw e;
        }
        if (merged == null) {
            disk.delete(UNFINISHED);
            return false;
        }
        Segment whole = merged;
        reader.retire(first, () -> {
            disk.rename(UNFINISHED, whole.name());
            segments.put(whole);
        });
        repairedRecords.addAndGet(copy.fetched);
        disk.syncFolder();
        for (Segment other : run.subList(1, run.size())) {
            reader.retire(other, () -> segments.remove(other));
        }
        for (Segment other : run.subList(1, run.size())) {
            spares.recycle(other);
        }
        return true;
    }

    /** Writes the live records of some segments, and asks the peers for those that are damaged. */
    private final class Copy {
        private final LiveRecords live;
        private final int salt;
        private final BinaryWriter out = new BinaryWriter();
        private long copied;
        private long fetched;

        Copy(LiveRecords live, int salt) {
            this.live = live;
            this.salt = salt;
        }

        boolean all(List<Segment> run, DiskFile file) throws IOException {
            for (Segment segment : run) {
                long before = copied + fetched;
                if (!segment.isKnownToBeMissing()) {
                    segment.suspectIf(!segment.scan(disk, visitor(file)).isEmpty() && !segment.isDamaged());
                } else {
                    fetch(segment.gaps.get(0), file);
                }
                if (copied + fetched - before < live.countIn(segment)) {
                    return false;
                }
            }
            out.writeTo(file, file.size());
            return true;
        }

        private Segment.RecordVisitor visitor(DiskFile file) {
            return new Segment.RecordVisitor() {
                @Override
                public void visit(long sequence, BinaryReader frame, long offset) throws IOException {
                    if (live.contains(sequence)) {
                        out.frame(frame, salt);
                        copied++;
                        flushIfFull(file);
                    }
                }

                @Override
                public void missed(Segment.Gap gap) throws IOException {
                    fetch(gap, file);
                }
            };
        }

        private void fetch(Segment.Gap gap, DiskFile file) throws IOException {
            RecordSource source = peers;
            long[] wanted = LongStream.range(gap.first(), gap.until())
                    .filter(live::contains)
                    .toArray();
            for (int next = 0, asked = -1; source != null && next < wanted.length && next > asked; ) {
                asked = next;
                Map<Long, LogRecord> got = new HashMap<>();
                source.fetch(Arrays.copyOfRange(wanted, next, Math.min(wanted.length, next + RECORDS_PER_FETCH)))
                        .forEach(record -> got.put(record.sequence(), record));
                for (; next < wanted.length && got.containsKey(wanted[next]); next++) {
                    SegmentFormat.write(out, Objects.requireNonNull(got.get(wanted[next])), salt);
                    fetched++;
                    flushIfFull(file);
                }
            }
        }

        private void flushIfFull(DiskFile file) throws IOException {
            if (out.size() >= WRITE_BYTES) {
                out.writeTo(file, file.size());
                out.cutTo(0);
            }
        }
    }
}
