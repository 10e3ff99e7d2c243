package io.waybill.store;

import java.io.IOException;
import java.util.List;

/** What a backup or another node needs of a running broker's data folder: the store, and the trace's files. */
public interface FolderImage extends AutoCloseable {
    /** The trace's folder. Its files are named {@code trace/NAME}. */
    String TRACE = "trace";

    static boolean isOfTrace(String name) {
        return name.startsWith(TRACE + "/");
    }

    List<StoreExport.File> files();

    /** Returns how many bytes there were. A file of the trace ends early if it has been shed meanwhile. */
    int read(String name, long position, byte[] into, int length) throws IOException;

    /** Reads all of a file of the store, and checks every checksum.  */
    boolean isIntact(String name) throws IOException;

    @Override
    void close();
}
