package io.waybill.trace.history;

import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.Frames;
import io.waybill.store.rescue.Damage;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps damage to the trace's files out of backups and out of other nodes. */
public final class HistoryCopies {

    private HistoryCopies() {}

    /**
     * Checks each frame that starts within so many bytes. The file may still be growing, and the last of them may end
     * beyond those. A file that has been shed has no damage.
     */
    public static @Nullable Damage firstDamage(Disk disk, String name, long bytes) {
        long first = HistoryFormat.first(name);
        long offset = 0;
        try (DiskFile file = disk.open(name)) {
            if (bytes > 0) {
                HistoryFormat.readHeader(file, first);
            }
            var frames = new HistoryFrameReader(file, first, file.size());
            for (offset = HistoryFormat.HEADER_BYTES; offset < bytes; ) {
                offset += Frames.size(frames.frameAt(offset));
            }
            return null;
        } catch (NoSuchFileException shed) {
            return null;
        } catch (IllegalArgumentException | IOException e) {
            boolean ofFrame = offset > 0 && e instanceof IllegalArgumentException;
            return Damage.at(name, offset, ofFrame ? Damage.BROKEN_FRAME : String.valueOf(e.getMessage()));
        }
    }

    /** Cuts a copied file where its damage starts, and deletes it if nothing is left. A start seals what was cut. */
    public static @Nullable Damage cutAtDamage(Disk disk, String name) throws IOException {
        if (!HistoryFormat.isHistory(name)) {
            return null;
        }
        Damage damage;
        long sound;
        try (DiskFile file = disk.open(name)) {
            damage = firstDamage(disk, name, file.size());
            sound = damage == null ? file.size() : Objects.requireNonNull(damage.offset());
            if (damage != null) {
                file.truncate(sound);
                file.sync();
            }
        }
        if (sound == 0) {
            disk.delete(name);
        }
        return damage;
    }
}
