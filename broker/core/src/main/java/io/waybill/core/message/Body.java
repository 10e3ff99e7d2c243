package io.waybill.core.message;

import org.jspecify.annotations.Nullable;

/**
 * A message's payload, which the core never inflates or parses.
 *
 * @param bytes laid out as OpenWire lays out the content of that kind; null if the sender set none
 */
public record Body(Kind kind, boolean compressed, byte @Nullable [] bytes) {

    public static final Body NONE = new Body(Kind.NONE, false, null);

    /** The JMS message types. The codes are stored, so they never change. */
    public enum Kind {
        NONE(0),
        BYTES(1),
        TEXT(2),
        MAP(3),
        STREAM(4),
        OBJECT(5),
        BLOB(6);

        private final int code;

        Kind(int code) {
            this.code = code;
        }

        public int code() {
            return code;
        }
    }

    public int length() {
        return bytes == null ? 0 : bytes.length;
    }
}
