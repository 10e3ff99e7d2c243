package io.waybill.store;

import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.FileImage;
import io.waybill.store.format.IndexedBlock;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The files of a running store as they were at one moment. A copy of them opens as a store that crashed then. While it
 * is open nothing is checkpointed or compacted, so the store closes it if the disk gets nearly full.
 */
public final class StoreExport implements AutoCloseable {
    /** Only the first {@code bytes} of it belong to the copy. */
    public record File(String name, long bytes) {}

    private static final long MAX_CHECK_SECONDS = 60;

    private final Disk disk;
    private final Function<String, CompletableFuture<Boolean>> check;
    private final Consumer<StoreExport> closed;
    private final List<File> files = new ArrayList<>();
    private final Set<String> damaged = ConcurrentHashMap.newKeySet();
    private volatile boolean open = true;

    StoreExport(
            Disk disk,
            Segments segments,
            IndexFiles index,
            LogWriter.End end,
            Function<String, CompletableFuture<Boolean>> check,
            Consumer<StoreExport> closed)
            throws IOException {
        this.check = check;
        this.disk = disk;
        this.closed = closed;
        for (Segment segment : segments.list()) {
            if (segment.first < end.segment().first) {
                addWhole(segment.name());
            }
        }
        files.add(new File(end.segment().name(), end.offset()));
        for (IndexFiles.IndexFile file : index.list()) {
            if (file.mayBeNamed) {
                addWhole(IndexedBlock.fileName(file.number));
            }
        }
        if (disk.list().contains(FileNames.CHECKPOINT)) {
            addWhole(FileNames.CHECKPOINT);
        }
    }

    public List<File> files() {
        return List.copyOf(files);
    }

    /** Reads from one of {@link #files}, on any thread, and returns how many bytes there were. */
    public int read(String name, long position, byte[] into, int length) throws IOException {
        int count = length == 0 ? 0 : readSome(name, position, into, length);
        // Checked afterwards, because from the close on a file may be reused under a read.
        if (!open) {
            throw new IOException("the copy was called off, because the store stopped or its disk is nearly full");
        }
        return count;
    }

    /** Scrubs one of {@link #files} now. The store repairs what that finds once no export is open. */
    public boolean isIntact(String name) throws IOException {
        try {
            boolean intact = check.apply(name)
                    .orTimeout(MAX_CHECK_SECONDS, TimeUnit.SECONDS)
                    .join();
            if (!intact) {
                damaged.add(name);
            }
            return intact;
        } catch (CompletionException e) {
            throw new IOException(name + " cannot be checked now: " + e.getCause(), e);
        }
    }

    @Override
    public void close() {
        open = false;
        closed.accept(this);
    }

    private int readSome(String name, long position, byte[] into, int length) throws IOException {
        try (DiskFile file = disk.open(name)) {
            return file.read(position, into, 0, length);
        } catch (IOException e) {
            if (!damaged.contains(name)) {
                throw e;
            }
            // A caller that goes on with a damaged file wants what is left of it.
            return FileImage.read(disk, name).copy((int) position, into, length);
        }
    }

    private void addWhole(String name) throws IOException {
        try (DiskFile file = disk.open(name)) {
            files.add(new File(name, file.size()));
        } catch (NoSuchFileException lost) {
            // That is damage like any other, which must not keep a backup from saving the rest.
            files.add(new File(name, 0));
        }
    }
}
