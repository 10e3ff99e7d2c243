package io.waybill.store;

import com.carrotsearch.hppc.LongArrayList;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.FrozenBlock;
import io.waybill.core.state.Snapshot;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.disk.SyncedInSteps;
import io.waybill.store.format.CheckpointReader;
import io.waybill.store.format.CheckpointWriter;
import io.waybill.store.format.FileHeader;
import io.waybill.store.format.MirroredFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the checkpoint file, and replaces it in one step. */
final class Checkpoints {

    private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);
    private static final String UNFINISHED = FileNames.unfinished(FileNames.CHECKPOINT);
    private static final int ENTRIES_BETWEEN_REPORTS = 1_000_000;

    private final Disk disk;
    private final Segments segments;
    private final IndexFiles index;
    private final Runnable damageFound;

    /** That of the file, or 0 if there is none. */
    private volatile int version;

    Checkpoints(Disk disk, Segments segments, IndexFiles index, Runnable damageFound) {
        this.disk = disk;
        this.segments = segments;
        this.index = index;
        this.damageFound = damageFound;
    }

    int version() {
        return version;
    }

    /** Returns the manifest. */
    long[] read(BrokerState into) throws IOException {
        String name = disk.describe(FileNames.CHECKPOINT);
        try (DiskFile file = disk.open(FileNames.CHECKPOINT)) {
            return CheckpointReader.read(intactCopy(file, name), name, into, index::recover);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private DiskFile intactCopy(DiskFile file, String name) throws IOException {
        try {
            version = CheckpointReader.check(file, name).version();
            return file;
        } catch (IOException first) {
            DiskFile second = new MirroredFile(file);
            try {
                version = CheckpointReader.check(second, name).version();
            } catch (IOException either) {
                throw first;
            }
            reportDamage();
            return second;
        }
    }

    /** Checks each copy that the file has, and returns its size. */
    long scrub() {
        if (version == 0) {
            return 0;
        }
        try (DiskFile file = disk.open(FileNames.CHECKPOINT)) {
            CheckpointReader.check(file, FileNames.CHECKPOINT);
            if (version > FileHeader.FIRST_VERSION) {
                CheckpointReader.check(new MirroredFile(file), FileNames.CHECKPOINT);
            }
            return file.size();
        } catch (IOException e) {
            reportDamage();
            return 0;
        }
    }

    private void reportDamage() {
        LOG.warn(
                "A part of {} is damaged. Nothing is lost, and the file is replaced",
                disk.describe(FileNames.CHECKPOINT));
        damageFound.run();
    }

    /**
     * The snapshot's records must all be committed.
     *
     * @param isNeeded whether a start needs a segment that it does not replay
     * @return about how many bytes that took
     */
    long write(Snapshot snapshot, int newVersion, Predicate<Segment> isNeeded, DiskSharing sharing) throws IOException {
        Runnable afterEachStep = sharing.begin();
        boolean migrates = version == FileHeader.FIRST_VERSION && newVersion > version;
        try (IndexFiles.Update update = index.new Update(snapshot, afterEachStep)) {
            long bytes;
            try (DiskFile file = new SyncedInSteps(disk.create(UNFINISHED), afterEachStep)) {
                CheckpointWriter writer = new CheckpointWriter(file, newVersion);
                if (newVersion == FileHeader.FIRST_VERSION) {
                    writer.writeWhole(snapshot, (section, entry) -> entry);
                } else {
                    writer.write(snapshot, migrates ? reporting(snapshot, update) : update);
                }
                bytes = writer.finish(manifest(snapshot.tables().sequence(), isNeeded));
                file.sync();
                bytes += update.sync();
            } catch (IOException e) {
                disk.delete(UNFINISHED);
                throw e;
            }
            disk.rename(UNFINISHED, FileNames.CHECKPOINT);
            disk.syncFolder();
            version = newVersion;
            update.commit();
            if (migrates) {
                LOG.info("The store now has format {}", newVersion);
            }
            return bytes;
        }
    }

    private static CheckpointWriter.Index reporting(Snapshot snapshot, CheckpointWriter.Index index) {
        long all = snapshot.sections().stream()
                .flatMap(section -> section.blocks().stream())
                .mapToLong(FrozenBlock::count)
                .sum();
        LOG.info("Migrating the store from format 1, with {} messages. It is safe to stop the broker meanwhile", all);
        long[] done = {0};
        return (backlog, block) -> {
            done[0] += block.count();
            if (done[0] % ENTRIES_BETWEEN_REPORTS < block.count()) {
                LOG.info("Migrated {} of {} messages", done[0], all);
            }
            return index.place(backlog, block);
        };
    }

    /** The earlier segments that are needed, and last the segment where a replay starts. */
    private long[] manifest(long sequence, Predicate<Segment> isNeeded) {
        LongArrayList manifest = new LongArrayList();
        List<Segment> all = segments.list();
        for (Segment segment : all) {
            if (segment.until > sequence + 1 || segment == all.get(all.size() - 1)) {
                manifest.add(segment.first, Segment.OPEN);
                break;
            }
            if (isNeeded.test(segment)) {
                manifest.add(segment.first, segment.until);
            }
        }
        return manifest.toArray();
    }
}
