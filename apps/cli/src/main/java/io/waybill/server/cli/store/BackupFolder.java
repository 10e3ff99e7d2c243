package io.waybill.server.cli.store;

import io.waybill.server.broker.DataFolder;
import io.waybill.store.FileNames;
import io.waybill.store.FolderImage;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.LocalDisk;
import io.waybill.store.rescue.Damage;
import io.waybill.store.rescue.NewStore;
import io.waybill.trace.history.HistoryCopies;
import io.waybill.trace.history.HistoryFormat;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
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

    /** What an unpacked backup says that it lacks of the trace. */
    public static List<String> leftOut(Path folder) throws IOException {
        return Files.readAllLines(folder.resolve(DataFolder.BACKUP_END)).stream()
                .filter(line -> line.startsWith(DataFolder.LEFT_OUT))
                .toList();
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

    /** A file that the trace has shed meanwhile may have come only in part, and the first release checks none. */
    private static void cutTrace(Path folder) throws IOException {
        if (!Files.isDirectory(folder.resolve(FolderImage.TRACE))) {
            return;
        }
        Disk trace = LocalDisk.at(folder.resolve(FolderImage.TRACE));
        for (String name : trace.list()) {
            Damage damage = HistoryCopies.cutAtDamage(trace, name);
            if (damage != null) {
                Files.writeString(
                        folder.resolve(DataFolder.BACKUP_END),
                        DataFolder.leftOutLine(damage),
                        StandardOpenOption.APPEND,
                        StandardOpenOption.SYNC);
            }
        }
    }
}
