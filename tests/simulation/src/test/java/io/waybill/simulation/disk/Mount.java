package io.waybill.simulation.disk;

import io.waybill.simulation.disk.DiskInterceptor.Operation;
import io.waybill.simulation.seed.CoverageEvent;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.NoSuchFileException;
import java.util.List;

/** One process's calls on the simulated disk. */
final class Mount implements Disk {

    private final SimulatedDisk disk;
    private final SimulatedDirectory folder;
    private final DiskInterceptor interceptor;

    Mount(SimulatedDisk disk, DiskInterceptor interceptor) {
        this.disk = disk;
        this.folder = disk.folder;
        this.interceptor = interceptor;
    }

    @Override
    public List<String> list() {
        return List.copyOf(disk.names());
    }

    @Override
    public DiskFile create(String name) throws IOException {
        interceptor.before(Operation.CREATE, name);
        Inode file = folder.files.get(name);
        if (file == null) {
            if (disk.usableBytes() == 0) {
                throw noSpace();
            }
            file = new Inode(name, disk.sectorBytes);
            folder.name(file, name);
        }
        file.truncate(0);
        return new OpenFile(file);
    }

    @Override
    public DiskFile open(String name) throws IOException {
        interceptor.before(Operation.OPEN, name);
        return new OpenFile(existing(name));
    }

    @Override
    public void rename(String from, String to) throws IOException {
        interceptor.before(Operation.RENAME, from);
        folder.name(existing(from), to);
    }

    @Override
    public void delete(String name) {
        interceptor.before(Operation.DELETE, name);
        Inode file = folder.files.get(name);
        if (file != null) {
            folder.delete(file);
        }
    }

    @Override
    public void syncFolder() throws SyncFailedException {
        interceptor.before(Operation.SYNC_FOLDER, "");
        if (interceptor.failsThisSync()) {
            throw new SyncFailedException("cannot sync the folder");
        }
        folder.sync();
    }

    @Override
    public long usableBytes() {
        return disk.usableBytes();
    }

    @Override
    public long totalBytes() {
        return disk.capacityBytes;
    }

    @Override
    public String describe(String name) {
        return name;
    }

    private Inode existing(String name) throws NoSuchFileException {
        Inode file = folder.files.get(name);
        if (file == null) {
            throw new NoSuchFileException(name);
        }
        return file;
    }

    private IOException noSpace() {
        disk.coverage.count(CoverageEvent.WRITE_ON_FULL_DISK);
        return new DiskFullException();
    }

    private final class OpenFile implements DiskFile {

        private final Inode file;
        private boolean closed;

        OpenFile(Inode file) {
            this.file = file;
        }

        @Override
        public long size() {
            return file.size();
        }

        @Override
        public int read(long position, byte[] into, int offset, int length) throws IOException {
            begin(Operation.READ);
            return file.read((int) position, into, offset, length);
        }

        /** In two calls, so that a process can die with a part written. What fits on a full disk is written too. */
        @Override
        public void write(long position, byte[] from, int offset, int length) throws IOException {
            int part = disk.random.below(length + 1);
            writePart((int) position, from, offset, part);
            writePart((int) position + part, from, offset + part, length - part);
        }

        private void writePart(int position, byte[] from, int offset, int length) throws IOException {
            begin(Operation.WRITE);
            long fitting = position + length <= file.size() ? length : file.size() + disk.usableBytes() - position;
            file.write(position, from, offset, (int) Math.max(0, Math.min(length, fitting)));
            if (fitting < length) {
                throw noSpace();
            }
        }

        @Override
        public void truncate(long size) throws IOException {
            begin(Operation.TRUNCATE);
            file.truncate((int) size);
        }

        @Override
        public void sync() throws SyncFailedException {
            interceptor.before(Operation.SYNC, file.name);
            if (closed || interceptor.failsThisSync()) {
                file.failSync(disk.random);
                throw new SyncFailedException("cannot sync " + file.name);
            }
            file.sync();
        }

        @Override
        public void close() {
            closed = true;
        }

        private void begin(Operation operation) throws ClosedChannelException {
            interceptor.before(operation, file.name);
            if (closed) {
                throw new ClosedChannelException();
            }
        }
    }
}
