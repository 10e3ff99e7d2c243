package io.waybill.store.rescue;

import io.waybill.store.FileNames;
import io.waybill.store.disk.Disk;
import io.waybill.store.format.DamagedStoreException;
import io.waybill.store.format.FileHeader;
import io.waybill.store.format.FileImage;
import io.waybill.store.format.IndexedBlock;
import io.waybill.store.format.ReadableCheckpoint;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads each copy in the checkpoint and in its index files, and reports their damage. */
final class CheckpointScan {
    private final Disk disk;
    private final DamageReport report;

    CheckpointScan(Disk disk, DamageReport report) {
        this.disk = disk;
        this.report = report;
    }

    /** All that the copies have between them, or null if there is no checkpoint. */
    @Nullable
    ReadableCheckpoint read() throws IOException {
        if (!disk.list().contains(FileNames.CHECKPOINT)) {
            return null;
        }
        FileImage file = FileImage.read(disk, FileNames.CHECKPOINT);
        List<FileImage> copies = file.copies(FileHeader.Kind.CHECKPOINT);
        long damageBefore = report.damage.count();
        ReadableCheckpoint best = null;
        int start = 0;
        for (FileImage copy : copies) {
            checkHeader(copy, FileHeader.Kind.CHECKPOINT, FileNames.CHECKPOINT, start);
            ReadableCheckpoint checkpoint = new ReadableCheckpoint(copy, disk);
            for (int offset : checkpoint.brokenAt()) {
                report.damage.add(Damage.at(FileNames.CHECKPOINT, (long) start + offset, Damage.BROKEN_FRAME));
            }
            if (best == null || checkpoint.brokenAt().length == 0) {
                best = checkpoint;
            } else if (best.brokenAt().length > 0) {
                best = ReadableCheckpoint.ofBoth(copies.get(0), copy, disk);
            }
            start = file.size() / 2;
        }
        if (Objects.requireNonNull(best).brokenAt().length == 0 && copies.size() > 1) {
            noteCovered(FileNames.CHECKPOINT, damageBefore);
        }
        for (long number : best.indexFiles()) {
            checkIndexFile(
                    number,
                    best.lostBlocks().stream()
                            .filter(block -> block.file() == number)
                            .toList());
        }
        return best;
    }

    private void checkIndexFile(long number, List<IndexedBlock> lost) throws IOException {
        String name = IndexedBlock.fileName(number);
        if (!disk.list().contains(name)) {
            report.damage.add(Damage.missing(name));
            return;
        }
        FileImage file = FileImage.read(disk, name);
        long damageBefore = report.damage.count();
        int start = 0;
        for (FileImage copy : file.copies(FileHeader.Kind.INDEX)) {
            checkHeader(copy, FileHeader.Kind.INDEX, name, start);
            int end = copy.endOfRun(FileHeader.BYTES, IndexedBlock.salt(number));
            if (end != file.size() / 2) {
                report.damage.add(Damage.at(name, (long) start + end, Damage.BROKEN_FRAME));
            }
            start = file.size() / 2;
        }
        lost.forEach(block ->
                report.damage.add(Damage.at(name, block.offset(), "no copy of a block of entries can be read")));
        if (lost.isEmpty()) {
            noteCovered(name, damageBefore);
        }
    }

    private void noteCovered(String name, long damageBefore) {
        if (report.damage.count() > damageBefore) {
            report.noteHarmless(
                    "The damage in " + name
                            + " costs nothing: the file has its contents twice, and all that is needed is intact in one copy or the other.");
        }
    }

    private void checkHeader(FileImage copy, FileHeader.Kind kind, String name, int offset) throws IOException {
        try {
            copy.header(kind, disk.describe(name));
        } catch (DamagedStoreException e) {
            report.damage.add(Damage.at(name, offset, e.what()));
        }
    }
}
