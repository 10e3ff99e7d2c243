package io.waybill.store.disk;

import java.io.Closeable;
import java.io.IOException;
import java.io.SyncFailedException;

/** An open file. Until {@link #sync}, a crash may lose any part of what was written, in any order. */
public interface DiskFile extends Closeable {

    /** Tells it the name by which its failures should call it from now on. */
    default void renamedTo(String newName) {}

    long size() throws IOException;

    /** Returns how many bytes it read, which is less than {@code length} only at the end of the file. */
    int read(long position, byte[] into, int offset, int length) throws IOException;

    void write(long position, byte[] from, int offset, int length) throws IOException;

    void truncate(long size) throws IOException;

    /** After a failure, what was written may be gone although it can still be read. Trying again proves nothing. */
    void sync() throws SyncFailedException;
}
