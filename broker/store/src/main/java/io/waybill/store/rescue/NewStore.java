package io.waybill.store.rescue;

import io.waybill.store.FileNames;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.disk.LocalDisk;
import io.waybill.store.disk.OwnerOnly;
import io.waybill.store.format.FileHeader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A data folder in the making, by a salvage or a backup. Until it is finished, a file that says so stands where its
 * checkpoint belongs, so that neither a broker nor a verification takes a part for the whole.
 */
public final class NewStore implements Closeable {

    private static final String UNFINISHED_CHECKPOINT = FileNames.unfinished(FileNames.CHECKPOINT);
    private static final int COPY_BYTES = 1 << 20;

    private final Path folder;
    private final Disk disk;
    private final Map<String, Disk> subfolders = new HashMap<>();
    private final List<String> made = new ArrayList<>();
    private boolean finished;

    public NewStore(Path folder) throws IOException {
        requireVacant(folder);
        this.folder = folder;
        this.disk = LocalDisk.at(folder);
        OwnerOnly.restrict(folder);
        try (DiskFile file = disk.create(FileNames.CHECKPOINT)) {
            new FileHeader(FileHeader.Kind.UNFINISHED, 0, 0).writeTo(file);
            file.sync();
        } catch (IOException e) {
            disk.delete(FileNames.CHECKPOINT);
            throw e;
        }
        disk.syncFolder();
    }

    /** Throws unless the folder is empty or does not exist. The top of a new file system counts as empty. */
    public static void requireVacant(Path folder) throws IOException {
        if (Files.exists(folder)
                && !(Files.isDirectory(folder)
                        && LocalDisk.forReading(folder).list().stream().allMatch("lost+found"::equals))) {
            throw new IOException(folder + " exists and is not an empty folder");
        }
    }

    /** The name may start with one folder, as in {@code trace/}. The caller syncs the file. */
    public DiskFile create(String name) throws IOException {
        int slash = name.indexOf('/');
        if (slash < 0) {
            String own = name.equals(FileNames.CHECKPOINT) ? UNFINISHED_CHECKPOINT : name;
            made.add(own);
            return disk.create(own);
        }
        String subfolder = name.substring(0, slash);
        Disk below = subfolders.get(subfolder);
        if (below == null) {
            below = LocalDisk.at(folder.resolve(subfolder));
            subfolders.put(subfolder, below);
            made.add(subfolder);
        }
        made.add(name);
        return below.create(name.substring(slash + 1));
    }

    /** Writes and syncs a file of at most this many bytes, and returns its size. */
    public long copy(String name, InputStream from, long maxBytes) throws IOException {
        try (DiskFile file = create(name)) {
            byte[] buffer = new byte[COPY_BYTES];
            long size = 0;
            for (int count = 1; count > 0; size += count) {
                count = from.readNBytes(buffer, 0, (int) Math.min(buffer.length, maxBytes - size));
                file.write(size, buffer, 0, count);
            }
            file.sync();
            return size;
        }
    }

    /** Makes it a store, in one step. */
    public void finish() throws IOException {
        for (Disk below : subfolders.values()) {
            below.syncFolder();
        }
        disk.syncFolder();
        if (made.contains(UNFINISHED_CHECKPOINT)) {
            disk.rename(UNFINISHED_CHECKPOINT, FileNames.CHECKPOINT);
        } else {
            disk.delete(FileNames.CHECKPOINT);
        }
        disk.syncFolder();
        finished = true;
    }

    /** Unless it is finished, deletes what it has written, and the file that says so last. */
    @Override
    public void close() throws IOException {
        if (!finished) {
            for (int i = made.size() - 1; i >= 0; i--) {
                disk.delete(made.get(i));
            }
            disk.syncFolder();
            disk.delete(FileNames.CHECKPOINT);
        }
    }
}
