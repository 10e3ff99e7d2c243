package io.waybill.raft;

import io.waybill.cluster.NodeEnvironment;
import io.waybill.store.FileNames;
import io.waybill.store.FolderImage;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.disk.LocalDisk;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.BinaryWriter;
import io.waybill.store.format.DamagedStoreException;
import io.waybill.store.rescue.CopiedStore;
import io.waybill.store.rescue.Damage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A copy of another node's store, on its way to replacing this node's. Nothing of the old store is touched before the
 * copy is whole and synced, and from then on every step can be repeated, so a crash leaves one store or the other.
 */
final class SnapshotInstaller {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotInstaller.class);
    private static final String WHOLE = "whole";
    private static final String CLEARED = "cleared";

    private record Plan(AppliedPosition position, boolean keepsLog) {
        static Plan read(BinaryReader in) {
            return new Plan(AppliedPosition.read(in), in.flag());
        }

        void write(BinaryWriter out) {
            position.write(out);
            out.flag(keepsLog);
        }
    }

    private final NodeFolder folder;
    private final Path path;

    SnapshotInstaller(NodeFolder folder) {
        this.folder = folder;
        this.path = folder.path.resolve("incoming");
    }

    void begin(long bytes) throws IOException {
        discard();
        if (folder.disk.usableBytes() < bytes) {
            throw new IOException("it has " + (bytes >> 20) + " MB, and this disk only "
                    + (folder.disk.usableBytes() >> 20) + " MB free");
        }
    }

    DiskFile create(String name) throws IOException {
        Path file = path.resolve(name);
        return LocalDisk.at(Objects.requireNonNull(file.getParent())).create(String.valueOf(file.getFileName()));
    }

    /** Throws unless the copy opens, passes every checksum and reaches that record. */
    void check(long sequence, CopiedStore.Progress progress) throws IOException {
        try {
            long last = CopiedStore.checkAndSeal(path, progress);
            if (last < sequence) {
                throw new IOException("the copy ends at record " + last + ", and must reach " + sequence);
            }
        } catch (DamagedStoreException e) {
            throw new IOException("the copy is damaged, and is not used: " + e.place(), e);
        }
    }

    /** Damage to the trace costs only history, so the copy is used without what follows it in its file. */
    void checkTrace(NodeEnvironment.TraceCheck check, CopiedStore.Progress progress) throws IOException {
        Disk trace = LocalDisk.at(path.resolve(FolderImage.TRACE));
        for (String name : trace.list()) {
            Damage damage = check.cutAtDamage(trace, name);
            if (damage != null) {
                LOG.warn(
                        "The copy leaves out damaged history, which costs no message: {}/{}",
                        FolderImage.TRACE,
                        damage);
            }
            progress.fileChecked();
        }
    }

    /** From here on the copy will be installed. {@code keepsLog} says that the Raft log has the position's entry. */
    void accept(AppliedPosition position, boolean keepsLog) throws IOException {
        LocalDisk.at(path.resolve(FolderImage.TRACE)).syncFolder();
        LocalDisk.at(path).syncFolder();
        ValueFile.write(LocalDisk.at(path), WHOLE, new Plan(position, keepsLog)::write);
    }

    /** Installs a copy that was accepted, and discards any other. Neither the store nor Ratis may be open. */
    void install() throws IOException {
        if (!Files.isDirectory(path)) {
            return;
        }
        Disk copy = LocalDisk.at(path);
        Plan plan = ValueFile.read(copy, WHOLE, Plan::read);
        if (plan != null) {
            deleteAll(folder.data, FileNames::isOfStore);
            deleteAll(folder.data.resolve(FolderImage.TRACE), name -> true);
            if (!plan.keepsLog) {
                new RatisFiles(folder).deleteEntries();
            }
            copy.rename(WHOLE, CLEARED);
            copy.syncFolder();
        }
        plan = ValueFile.read(copy, CLEARED, Plan::read);
        if (plan != null) {
            moveAll(path, folder.data, FileNames::isOfStore);
            moveAll(path.resolve(FolderImage.TRACE), folder.data.resolve(FolderImage.TRACE), name -> true);
            folder.save(plan.position);
        }
        discard();
    }

    void discard() throws IOException {
        deleteAll(path.resolve(FolderImage.TRACE), name -> true);
        deleteAll(path, name -> true);
        Files.deleteIfExists(path);
    }

    private static void deleteAll(Path in, Predicate<String> which) throws IOException {
        if (Files.isDirectory(in)) {
            Disk disk = LocalDisk.at(in);
            for (String name : disk.list()) {
                if (which.test(name)) {
                    disk.delete(name);
                }
            }
            disk.syncFolder();
        }
    }

    private static void moveAll(Path from, Path to, Predicate<String> which) throws IOException {
        Disk target = LocalDisk.at(to);
        for (String name : LocalDisk.at(from).list()) {
            if (which.test(name)) {
                Files.move(from.resolve(name), to.resolve(name));
            }
        }
        target.syncFolder();
    }
}
