package io.waybill.server.cli.store;

import io.waybill.server.broker.DataFolder;
import io.waybill.store.FileNames;
import io.waybill.store.FolderImage;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.disk.LocalDisk;
import io.waybill.store.rescue.Damage;
import io.waybill.store.rescue.NewStore;
import io.waybill.trace.history.HistoryCheck;
import io.waybill.trace.history.HistoryFormat;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** Unpacks a broker's backup into a new data folder. */
public final class BackupFolder {

    private BackupFolder() {}

    /** Returns how many bytes it has written. If it throws, it has deleted them. */
    public static long unpack(InputStream backup, Path folder) throws IOException {
        long bytes = 0;
        try (ZipInputStream zip = new ZipInputStream(new BufferedInputStream(backup, 1 << 16));
                NewStore target = new NewStore(folder)) {
            for (String name = nextName(zip); !name.equals(DataFolder.BACKUP_END); name = nextName(zip)) {
                bytes += target.copy(name, zip, Long.MAX_VALUE);
            }
            target.copy(DataFolder.BACKUP_END, zip, Long.MAX_VALUE);
            // The broker takes a caller who leaves before the end for one whose backup broke off.
            backup.transferTo(OutputStream.nullOutputStream());
            target.finish();
        }
        cutTrace(folder);
        return bytes;
    }

    /** The names come over the network, so only those of a data folder's files are taken. */
    private static String nextName(ZipInputStream zip) throws IOException {
        ZipEntry entry = zip.getNextEntry();
        if (entry == null) {
            throw new IOException("it ends before its last file");
        }
        String name = entry.getName();
        boolean ofTrace =
                FolderImage.isOfTrace(name) && HistoryFormat.isHistory(name.substring(FolderImage.TRACE.length() + 1));
        if (!ofTrace && !FileNames.isOfStore(name) && !name.equals(DataFolder.BACKUP_END)) {
            throw new IOException("it has a file that belongs in no data folder: " + name);
        }
        return name;
    }

    /** The trace goes on shedding its oldest files meanwhile, so one of them may have come only in part. */
    private static void cutTrace(Path folder) throws IOException {
        HistoryCheck history = StoreFolder.checkHistory(folder);
        for (Damage damage : history.damage()) {
            Disk trace = LocalDisk.at(folder.resolve(FolderImage.TRACE));
            Long sound = history.soundBytes().get(damage.file());
            if (sound == null) {
                trace.delete(damage.file());
            } else {
                try (DiskFile file = trace.open(damage.file())) {
                    file.truncate(sound);
                    file.sync();
                }
            }
        }
    }
}
