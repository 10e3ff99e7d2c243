package io.waybill.store.disk;

import java.io.IOException;
import java.io.SyncFailedException;
import java.util.List;

/** A flat folder. Until {@link #syncFolder}, a crash may undo any creation, rename or deletion. */
public interface Disk {

    List<String> list() throws IOException;

    /** Makes an empty file, in place of any with that name. */
    DiskFile create(String name) throws IOException;

    DiskFile open(String name) throws IOException;

    /** Atomic, and replaces any file called {@code to}. */
    void rename(String from, String to) throws IOException;

    /** Does nothing if there is no such file. */
    void delete(String name) throws IOException;

    void syncFolder() throws SyncFailedException;

    long usableBytes() throws IOException;

    long totalBytes() throws IOException;

    /** The file's full name, for messages. */
    String describe(String name);
}
