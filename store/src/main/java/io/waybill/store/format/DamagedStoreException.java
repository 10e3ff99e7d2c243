package io.waybill.store.format;

import java.io.IOException;

/** A file is not as it was written. Going on could lose confirmed messages without anyone knowing. */
public final class DamagedStoreException extends IOException {

    private static final long serialVersionUID = 1L;

    public DamagedStoreException(String file, long offset, String what) {
        super("the store is damaged: " + file + " at offset " + offset + ": " + what);
    }

    public DamagedStoreException(String file, String what) {
        super("the store is damaged: " + file + " " + what);
    }
}
