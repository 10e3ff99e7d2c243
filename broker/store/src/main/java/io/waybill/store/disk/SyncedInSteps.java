package io.waybill.store.disk;

import java.io.IOException;
import java.io.SyncFailedException;

/** A new file that is synced as it grows, because the log's own syncs would queue behind one large one. */
public final class SyncedInSteps implements DiskFile {
    private static final int STEP_BYTES = 4 << 20;

    private final DiskFile file;
    private final Runnable afterEachStep;
    private long unsyncedBytes;

    public SyncedInSteps(DiskFile file, Runnable afterEachStep) {
        this.afterEachStep = afterEachStep;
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
        file.write(position, from, offset, length);
        unsyncedBytes += length;
        if (unsyncedBytes >= STEP_BYTES) {
            sync();
            afterEachStep.run();
        }
    }

    @Override
    public void truncate(long size) throws IOException {
        file.truncate(size);
    }

    @Override
    public void sync() throws SyncFailedException {
        file.sync();
        unsyncedBytes = 0;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
