package io.waybill.embedded;

import io.waybill.server.broker.Volume;
import io.waybill.store.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Puts the real store on the heap, so that a broker in memory behaves like any other, a full disk included. */
final class MemoryVolume implements Volume {

    private static final int PART_OF_HEAP = 4;

    private final long capacityBytes = Runtime.getRuntime().maxMemory() / PART_OF_HEAP;
    private final Map<String, MemoryDisk> folders = new ConcurrentHashMap<>();
    private final Path temporaryFolder;

    /** The temporary folder is deleted at the end, if anything has made it. */
    MemoryVolume(Path temporaryFolder) {
        this.temporaryFolder = temporaryFolder;
    }

    @Override
    public Disk store() {
        return folder("");
    }

    @Override
    public Disk folder(String name) {
        return folders.computeIfAbsent(name, unused -> new MemoryDisk(name, capacityBytes, this::usedBytes));
    }

    @Override
    public ByteBuffer scratch(int bytes) {
        return ByteBuffer.allocate(bytes);
    }

    private long usedBytes() {
        return folders.values().stream().mapToLong(MemoryDisk::usedBytes).sum();
    }

    /** A closed broker is often still referred to, by a test's field. */
    @Override
    public void close() throws IOException {
        folders.values().forEach(MemoryDisk::erase);
        FolderDeletion.delete(temporaryFolder);
    }
}
