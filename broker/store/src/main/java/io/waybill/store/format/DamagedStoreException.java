package io.waybill.store.format;

import java.io.IOException;

/** A file is not as it was written. Going on could lose confirmed messages without anyone knowing. */
public final class DamagedStoreException extends IOException {

    private static final long serialVersionUID = 1L;

    private static final String WAY_OUT =
            "; 'waybill store verify' lists all damage, and 'waybill store salvage' saves the rest";

    private final String place;
    private final String what;

    public DamagedStoreException(String file, long offset, String what) {
        this(file, " at offset " + offset + ": ", what);
    }

    public DamagedStoreException(String file, String what) {
        this(file, " ", what);
    }

    private DamagedStoreException(String file, String joint, String what) {
        super("the store is damaged: " + file + joint + what + WAY_OUT);
        this.place = file + joint + what;
        this.what = what;
    }

    /** What is wrong and where, without the advice. */
    public String place() {
        return place;
    }

    /** What is wrong, without where. */
    public String what() {
        return what;
    }
}
