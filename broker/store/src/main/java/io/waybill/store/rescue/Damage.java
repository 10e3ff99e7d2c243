package io.waybill.store.rescue;

import org.jspecify.annotations.Nullable;

/**
 * A place where a file is not as it was written.
 *
 * @param offset null if it is the file as a whole
 */
public record Damage(String file, @Nullable Long offset, String what) {

    public static final String BROKEN_FRAME = "a frame is cut or fails its checksum";

    public static Damage at(String file, long offset, String what) {
        return new Damage(file, offset, what);
    }

    static Damage missing(String file) {
        return new Damage(file, null, "is missing");
    }

    @Override
    public String toString() {
        return offset == null ? file + " " + what : file + " at offset " + offset + ": " + what;
    }
}
