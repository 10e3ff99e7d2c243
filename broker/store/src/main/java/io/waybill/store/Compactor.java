package io.waybill.store;

import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.BinaryWriter;
import io.waybill.store.format.FileHeader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Frees what a durable checkpoint no longer names. A dead segment goes. A mostly dead one is rewritten, together with
 * small neighbours, so that one old message pins neither a segment nor a file. Sequences do not change.
 */
final class Compactor {

    private static final String UNFINISHED = FileNames.unfinished("compaction");
    private static final int MAX_REWRITES_PER_PASS = 8;
    private static final int WRITE_BYTES = 256 << 10;

    private final Disk disk;
    private final Segments segments;
    private final SpareSegments spares;
    private final SegmentReader reader;
    private final long segmentBytes;
    /** A segment that was sparse only once is usually being drained, and will be dead before a rewrite pays. */
    private Set<Segment> sparseLastTime = Set.of();

    Compactor(Disk disk, Segments segments, SpareSegments spares, SegmentReader reader, long segmentBytes) {
        this.disk = disk;
        this.segments = segments;
        this.spares = spares;
        this.reader = reader;
        this.segmentBytes = segmentBytes;
    }

    /**
     * Makes one pass.
     *
     * @param absorbed the segments that end before the checkpoint, in order
     * @return whether another pass could free more
     */
    boolean compact(List<Segment> absorbed, LiveRecords live, boolean urgent) throws IOException {
        List<Segment> kept = new ArrayList<>();
        Set<Segment> sparse = new HashSet<>();
        for (Segment segment : absorbed) {
            if (live.bytesIn(segment) == 0) {
                reader.retire(segment, () -> segments.remove(segment));
                spares.recycle(segment);
            } else {
                kept.add(segment);
                if (isSparse(segment, live, urgent)) {
                    sparse.add(segment);
                }
            }
        }
        Set<Segment> ripe = new HashSet<>(sparse);
        if (!urgent) {
            ripe.retainAll(sparseLastTime);
        }
        sparseLastTime = sparse;
        List<List<Segment>> runs = runs(kept, ripe, live);
        for (List<Segment> run : runs.subList(0, Math.min(runs.size(), MAX_REWRITES_PER_PASS))) {
            rewrite(run, live);
            run.forEach(sparse::remove);
        }
        return !sparse.isEmpty();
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
            if (!ripe.contains(segment) && segment.fileBytes >= segmentBytes / 8) {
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

    /** The new file takes the first one's name and says how far it reaches, so a crash leaves the others harmless. */
    private void rewrite(List<Segment> run, LiveRecords live) throws IOException {
        Segment first = run.get(0);
        FileHeader header = new FileHeader(FileHeader.Kind.SEGMENT, first.salt, run.get(run.size() - 1).until);
        Segment merged;
        try (DiskFile file = disk.create(UNFINISHED)) {
            header.writeTo(file);
            copyLive(run, live, file, header.salt());
            file.sync();
            merged = new Segment(first.first, header.coversUntil(), header, file.size());
        } catch (IOException e) {
            disk.delete(UNFINISHED);
            throw e;
        }
        reader.retire(first, () -> {
            disk.rename(UNFINISHED, merged.name());
            segments.put(merged);
        });
        disk.syncFolder();
        for (Segment other : run.subList(1, run.size())) {
            reader.retire(other, () -> segments.remove(other));
        }
        for (Segment other : run.subList(1, run.size())) {
            spares.recycle(other);
        }
    }

    private void copyLive(List<Segment> run, LiveRecords live, DiskFile file, int salt) throws IOException {
        BinaryWriter out = new BinaryWriter();
        for (Segment segment : run) {
            segment.scan(disk, (sequence, frame, offset) -> {
                if (live.contains(sequence)) {
                    out.frame(frame, salt);
                }
                if (out.size() >= WRITE_BYTES) {
                    out.writeTo(file, file.size());
                    out.cutTo(0);
                }
            });
        }
        out.writeTo(file, file.size());
    }
}
