package io.waybill.server.broker;

import io.waybill.store.disk.Disk;
import io.waybill.store.disk.FolderLock;
import io.waybill.store.disk.LocalDisk;
import io.waybill.store.disk.ScratchMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** A folder of the machine's file system, locked against other brokers until it is closed. */
public final class DataFolder implements Volume {

    private final Path path;
    private final Disk store;
    private final FolderLock lock;
    private final ScratchMemory scratch;

    public DataFolder(Path path) throws IOException {
        this.path = path;
        store = LocalDisk.at(path);
        lock = FolderLock.take(path);
        scratch = new ScratchMemory(path.resolve("entries.scratch"));
    }

    @Override
    public Disk store() {
        return store;
    }

    @Override
    public Disk folder(String name) throws IOException {
        return LocalDisk.at(path.resolve(name));
    }

    @Override
    public ByteBuffer scratch(int bytes) {
        return scratch.apply(bytes);
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            scratch.close();
        }
    }
}
