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

    /** {@code absorbed} are the segments that no restart will replay again, of which only {@code live} matters. */
    record Written(long bytes, List<Segment> absorbed, LiveRecords live) {}

    private Checkpoints() {}

    /** The snapshot's records must all be committed. */
    static Written write(Disk disk, Segments segments, Snapshot snapshot) throws IOException {
        LiveRecords live = new LiveRecords(segments);
        List<Segment> absorbed = new ArrayList<>();
        long bytes;
        try (DiskFile file = disk.create(UNFINISHED)) {
            CheckpointWriter writer = new CheckpointWriter(file);
            writer.write(snapshot, live::add);
            bytes = writer.finish(manifest(segments, snapshot.tables().sequence(), live, absorbed));
            file.sync();
        } catch (IOException e) {
            disk.delete(UNFINISHED);
            throw e;
        }
        disk.rename(UNFINISHED, FileNames.CHECKPOINT);
        disk.syncFolder();
        return new Written(bytes, absorbed, live);
    }

    /** The absorbed segments that hold something live, and last the segment where a replay starts. */
    private static long[] manifest(Segments segments, long sequence, LiveRecords live, List<Segment> absorbed) {
        LongArrayList manifest = new LongArrayList();
        List<Segment> all = segments.list();
        for (Segment segment : all) {
            if (segment.until > sequence + 1 || segment == all.get(all.size() - 1)) {
                manifest.add(segment.first, Segment.OPEN);
                break;
            }
            absorbed.add(segment);
            if (live.bytesIn(segment) > 0) {
                manifest.add(segment.first, segment.until);
            }
        }
        return manifest.toArray();
    }
}
