package io.waybill.core.state;

import io.waybill.core.message.Message;
import io.waybill.core.record.Attempts;

/**
 * All that a backlog knows of a message without reading it.
 *
 * @param message the sequence of the record that holds the message
 * @param note the sequence of the record that dead-lettered or redrove it, or 0
 * @param groupKey see {@link #groupKey(String)}
 * @param flags the bits below, which are stored and so never change
 */
public record Entry(
        long message,
        long note,
        long groupKey,
        long storedAtMs,
        long expiresAtMs,
        int size,
        int priority,
        int flags,
        Attempts attempts) {

    public static final long UNGROUPED = 0;

    /** It survives a restart. */
    public static final int DURABLE = 1;
    /** The log holds its body. */
    public static final int ON_DISK = 1 << 1;

    public static final int CLOSES_GROUP = 1 << 2;
    public static final int RESTARTS_GROUP = 1 << 3;
    /** A consumer holds it. */
    public static final int OUT = 1 << 4;

    public static final int DEAD_LETTER = 1 << 5;
    /** The broker has taken it from a consumer that did not give it up. */
    public static final int SEIZED = 1 << 6;

    static Entry of(long sequence, long timeMs, Message message, int size, boolean onDisk) {
        String group = message.group();
        int flags = (onDisk ? ON_DISK : 0) | (onDisk && message.persistent() ? DURABLE : 0);
        if (group != null) {
            flags |= (message.groupSequence() < 0 ? CLOSES_GROUP : 0)
                    | (message.groupSequence() == 1 ? RESTARTS_GROUP : 0);
        }
        long groupKey = group == null ? UNGROUPED : groupKey(group);
        return new Entry(
                sequence, 0, groupKey, timeMs, message.expiresAtMs(), size, message.priority(), flags, Attempts.NONE);
    }

    /**
     * Stands for a group's name, so that no name stays on the heap. Two names with one key would be ordered as one
     * group, which breaks no promise. This is 64-bit FNV-1a over UTF-16 units; checkpoints hold it, so it is fixed.
     */
    public static long groupKey(String group) {
        long hash = 0xcbf29ce484222325L;
        for (int i = 0; i < group.length(); i++) {
            hash = (hash ^ group.charAt(i)) * 0x100000001b3L;
        }
        return hash == UNGROUPED ? 1 : hash;
    }

    /** The newer of the records that it names. */
    public long lastRecord() {
        return note != 0 ? note : message;
    }

    public boolean has(int flag) {
        return (flags & flag) != 0;
    }

    Entry without(int flag) {
        return new Entry(message, note, groupKey, storedAtMs, expiresAtMs, size, priority, flags & ~flag, attempts);
    }

    /** The same message on another backlog, where its counts start again. A dead letter no longer expires. */
    Entry moved(long noteSequence, boolean deadLettered) {
        int newFlags = (flags & ~(OUT | DEAD_LETTER | SEIZED)) | (deadLettered ? DEAD_LETTER : 0);
        return new Entry(
                message,
                noteSequence,
                groupKey,
                storedAtMs,
                deadLettered ? 0 : expiresAtMs,
                size,
                priority,
                newFlags,
                Attempts.NONE);
    }
}
