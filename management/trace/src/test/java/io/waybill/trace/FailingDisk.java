package io.waybill.trace;

import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.disk.LocalDisk;
import java.io.File;
import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** A real folder that can refuse every change, or seem to be on a small disk. */
final class FailingDisk implements Disk {

    volatile boolean failing;
    /** What the folder's files and the free space add up to. */
    volatile long roomBytes = 1L << 40;

    volatile long totalBytes = 1L << 40;

    private final Path folder;
    private final Disk real;

    FailingDisk(Path folder) throws IOException {
        this.folder = folder;
        this.real = LocalDisk.at(folder);
    }

    long usedBytes() {
        return Arrays.stream(folder.toFile().listFiles())
                .mapToLong(File::length)
                .sum();
    }

    @Override
    public List<String> list() throws IOException {
        return real.list();
    }

    @Override
    public DiskFile create(String name) throws IOException {
        check();
        return new FailingFile(real.create(name));
    }

    @Override
    public DiskFile open(String name) throws IOException {
        return new FailingFile(real.open(name));
    }

    @Override
    public void rename(String from, String to) throws IOException {
        check();
        real.rename(from, to);
    }

    @Override
    public void delete(String name) throws IOException {
        check();
        real.delete(name);
    }

    @Override
    public void syncFolder() throws SyncFailedException {
        real.syncFolder();
    }

    @Override
    public long usableBytes() {
        return Math.max(0, roomBytes - usedBytes());
    }

    @Override
    public long totalBytes() {
        return totalBytes;
    }

    @Override
    public String describe(String name) {
        return real.describe(name);
    }

    private void check() throws IOException {
        if (failing) {
            throw new IOException("No space left on device");
        }
    }

    private final class FailingFile implements DiskFile {

        private final DiskFile file;

        FailingFile(DiskFile file) {
            this.file = file;
        }

        @Override
        public long size() throws IOException {
            return file.size();
        }

        @Override
        public int read(long position, byte[] into, int offset, int length) throws IOException {
            return file.read(position, into, offset, length);
        }

        @Override
        public void write(long position, byte[] from, int offset, int length) throws IOException {
            check();
            file.write(position, from, offset, length);
        }

        @Override
        public void truncate(long size) throws IOException {
            check();
            file.truncate(size);
        }

        @Override
        public void sync() throws SyncFailedException {
            file.sync();
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }
}
