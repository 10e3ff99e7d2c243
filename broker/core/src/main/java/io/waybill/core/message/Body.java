package io.waybill.core.message;

import org.jspecify.annotations.Nullable;

/**
 * A message's payload, which the core never inflates or parses.
 *
 * @param bytes in the canonical format, laid out as OpenWire lays out the content of that kind, and null if the sender
 *     set none; in any other, the whole message as its sender encoded it
 * @param format a code that is stored, so it never changes. The core and the store take any
 */
public record Body(Kind kind, boolean compressed, byte @Nullable [] bytes, byte format) {

    /** The format that every protocol reads, and that every other converts to. */
    public static final byte CANONICAL = 0;

    public static final byte AMQP = 1;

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

    public Body(Kind kind, boolean compressed, byte @Nullable [] bytes) {
        this(kind, compressed, bytes, CANONICAL);
    }

    /** Its JMS type is known only once it is converted. Until then it is bytes. */
    public static Body encoded(byte format, byte[] message) {
        return new Body(Kind.BYTES, false, message, format);
    }

    /** Some clients can put content in a plain message, which is then bytes to a protocol that has no such kind. */
    public Kind shownKind() {
        return kind == Kind.NONE && length() > 0 ? Kind.BYTES : kind;
    }

    public boolean isCanonical() {
        return format == CANONICAL;
    }

    public int length() {
        return bytes == null ? 0 : bytes.length;
    }
}
