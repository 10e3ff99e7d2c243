package io.waybill.core.state;

import io.waybill.core.record.Attempts;
import java.nio.ByteBuffer;

/** Sixty-four consecutive positions of one backlog. The layout is scratch: it is rebuilt at every start. */
final class Page {

    static final int ENTRIES = Long.SIZE;
    static final int ENTRY_BYTES = 72;

    static final int MESSAGE = 0;
    static final int NOTE = 8;
    static final int GROUP_KEY = 16;
    static final int EXPIRES_AT = 24;
    static final int NEXT = 32;
    static final int PREVIOUS = 40;
    static final int SIZE = 48;
    static final int DELIVERIES = 52;
    static final int FAILURES = 54;
    static final int CHARGED = 56;
    static final int FLAGS = 58;
    static final int PRIORITY = 59;
    static final int CORRELATION_KEY = 60;
    static final int STORED_AT = 64;

    final long firstPosition;
    final ByteBuffer bytes;
    /** One bit for each position that holds an entry. */
    long live;
    /** No entry here expires before this. */
    long earliestExpiryMs = Long.MAX_VALUE;

    // No entry here has a message outside these.
    long lowestMessage = Long.MAX_VALUE;
    long highestMessage;

    Page(long firstPosition, ByteBuffer bytes) {
        this.firstPosition = firstPosition;
        this.bytes = bytes;
    }

    static long firstPositionOf(long position) {
        return position & -ENTRIES;
    }

    static long bit(long position) {
        return 1L << (position & (ENTRIES - 1));
    }

    static int offset(long position, int field) {
        return (int) (position & (ENTRIES - 1)) * ENTRY_BYTES + field;
    }

    Entry read(long position) {
        int at = offset(position, 0);
        return new Entry(
                bytes.getLong(at + MESSAGE),
                bytes.getLong(at + NOTE),
                bytes.getLong(at + GROUP_KEY),
                bytes.getLong(at + STORED_AT),
                bytes.getLong(at + EXPIRES_AT),
                bytes.getInt(at + SIZE),
                bytes.get(at + PRIORITY),
                bytes.getInt(at + CORRELATION_KEY),
                Byte.toUnsignedInt(bytes.get(at + FLAGS)),
                attempts(position));
    }

    void write(long position, Entry entry) {
        int at = offset(position, 0);
        bytes.putLong(at + MESSAGE, entry.message());
        bytes.putLong(at + NOTE, entry.note());
        bytes.putLong(at + GROUP_KEY, entry.groupKey());
        bytes.putLong(at + EXPIRES_AT, entry.expiresAtMs());
        bytes.putLong(at + STORED_AT, entry.storedAtMs());
        bytes.putLong(at + PREVIOUS, Entries.UNLINKED);
        bytes.putInt(at + SIZE, entry.size());
        bytes.put(at + PRIORITY, (byte) entry.priority());
        bytes.putInt(at + CORRELATION_KEY, entry.correlationKey());
        bytes.put(at + FLAGS, (byte) entry.flags());
        setAttempts(position, entry.attempts());
        live |= bit(position);
        lowestMessage = Math.min(lowestMessage, entry.message());
        highestMessage = Math.max(highestMessage, entry.message());
        if (entry.expiresAtMs() != 0) {
            earliestExpiryMs = Math.min(earliestExpiryMs, entry.expiresAtMs());
        }
    }

    Attempts attempts(long position) {
        int at = offset(position, 0);
        int deliveries = bytes.getShort(at + DELIVERIES);
        int failures = bytes.getShort(at + FAILURES);
        int charged = bytes.getShort(at + CHARGED);
        return (deliveries | failures | charged) == 0 ? Attempts.NONE : new Attempts(deliveries, failures, charged);
    }

    void setAttempts(long position, Attempts attempts) {
        int at = offset(position, 0);
        bytes.putShort(at + DELIVERIES, (short) attempts.deliveries());
        bytes.putShort(at + FAILURES, (short) attempts.failures());
        bytes.putShort(at + CHARGED, (short) attempts.charged());
    }
}
