package io.waybill.store;

import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.IndexedBlock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The files of a running store as they were at one moment. A copy of them opens as a store that crashed then. While it
 * is open nothing is checkpointed or compacted, so the store closes it if the disk gets nearly full.
 */
public final class StoreExport implements AutoCloseable {
    /** Only the first {@code bytes} of it belong to the copy. */
    public record File(String name, long bytes) {}

    private final Disk disk;
    private final Consumer<StoreExport> closed;
    private final List<File> files = new ArrayList<>();
    private volatile boolean open = true;

    StoreExport(Disk disk, Segments segments, LogWriter.End end, Consumer<StoreExport> closed) throws IOException {
        this.disk = disk;
        this.closed = closed;
        for (Segment segment : segments.list()) {
            if (segment.first < end.segment().first) {
                addWhole(segment.name());
            }
        }
        files.add(new File(end.segment().name(), end.offset()));
        List<String> names = disk.list();
        for (String name : names) {
            if (IndexedBlock.fileNumber(name) != 0) {
                addWhole(name);
            }
        }
        if (names.contains(FileNames.CHECKPOINT)) {
            addWhole(FileNames.CHECKPOINT);
        }
    }

    public List<File> files() {
        return List.copyOf(files);
    }

    /** Reads from one of {@link #files}, on any thread, and returns how many bytes there were. */
    public int read(String name, long position, byte[] into, int length) throws IOException {
        int count;
        try (DiskFile file = disk.open(name)) {
            count = file.read(position, into, 0, length);
        }
        // Checked afterwards, because from the close on a file may be reused under a read.
        if (!open) {
            throw new IOException("the copy was called off, because the store stopped or its disk is nearly full");
        }
        return count;
    }

    @Override
    public void close() {
        open = false;
        closed.accept(this);
    }

    private void addWhole(String name) throws IOException {
        try (DiskFile file = disk.open(name)) {
            files.add(new File(name, file.size()));
        }
    }
}
