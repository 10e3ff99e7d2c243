package io.waybill.store.format;

import io.waybill.store.disk.DiskFile;
import java.io.IOException;

/** The second half of a file that has its contents twice, as checkpoints and index files do. It can only be read. */
public final class MirroredFile implements DiskFile {

    private static final int COPY_BYTES = 256 << 10;

    private final DiskFile file;
    private final long start;

    public MirroredFile(DiskFile file) throws IOException {
        this.file = file;
        this.start = file.size() / 2;
    }

    /** Appends the second copy to a file of this size. */
    static void mirror(DiskFile file, long size) throws IOException {
        byte[] buffer = new byte[(int) Math.min(COPY_BYTES, size)];
        for (long at = 0; at < size; at += buffer.length) {
            file.write(size + at, buffer, 0, file.read(at, buffer, 0, (int) Math.min(buffer.length, size - at)));
        }
    }

    @Override
    public long size() {
        return start;
    }

    @Override
    public int read(long position, byte[] into, int offset, int length) throws IOException {
        return file.read(start + position, into, offset, length);
    }

    @Override
    public void write(long position, byte[] from, int offset, int length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void truncate(long size) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void sync() {
        throw new UnsupportedOperationException();
    }

    /** The whole file stays open. */
    @Override
    public void close() {}
}
