package io.waybill.store;

import com.carrotsearch.hppc.LongArrayList;
import io.waybill.core.state.Snapshot;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.CheckpointWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Replaces the checkpoint file, in one step. */
final class Checkpoints {

    private static final String UNFINISHED = FileNames.unfinished(FileNames.CHECKPOINT);

    /**
     * @param absorbed the segments that no restart will replay again, of which only {@code live} matters
     * @param keptSome whether others would be among them, had they not been asked for whole
     */
    record Written(long bytes, List<Segment> absorbed, LiveRecords live, boolean keptSome) {}

    private Checkpoints() {}

    /** The snapshot's records must all be committed. Segments with records from {@code keepFrom} on stay whole. */
    static Written write(Disk disk, Segments segments, Snapshot snapshot, long keepFrom) throws IOException {
        LiveRecords live = new LiveRecords(segments);
        List<Segment> absorbed = new ArrayList<>();
        long sequence = snapshot.tables().sequence();
        long bytes;
        try (DiskFile file = disk.create(UNFINISHED)) {
            CheckpointWriter writer = new CheckpointWriter(file);
            writer.write(snapshot, live::add);
            bytes = writer.finish(manifest(segments, sequence, keepFrom, live, absorbed));
            file.sync();
        } catch (IOException e) {
            disk.delete(UNFINISHED);
            throw e;
        }
        disk.rename(UNFINISHED, FileNames.CHECKPOINT);
        disk.syncFolder();
        boolean keptSome =
                segments.list().stream().anyMatch(each -> each.until <= sequence + 1 && each.until > keepFrom);
        return new Written(bytes, absorbed, live, keptSome);
    }

    /** The earlier segments that hold something live or are kept, and last the segment where a replay starts. */
    private static long[] manifest(
            Segments segments, long sequence, long keepFrom, LiveRecords live, List<Segment> absorbed) {
        LongArrayList manifest = new LongArrayList();
        List<Segment> all = segments.list();
        for (Segment segment : all) {
            if (segment.until > sequence + 1 || segment == all.get(all.size() - 1)) {
                manifest.add(segment.first, Segment.OPEN);
                break;
            }
            boolean kept = segment.until > keepFrom;
            if (!kept) {
                absorbed.add(segment);
            }
            if (kept || live.bytesIn(segment) > 0) {
                manifest.add(segment.first, segment.until);
            }
        }
        return manifest.toArray();
    }
}
