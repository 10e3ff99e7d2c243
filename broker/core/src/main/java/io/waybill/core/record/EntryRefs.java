package io.waybill.core.record;

/**
 * Some entries of one backlog.
 *
 * @param messages the sequence of each entry's message, so that a reader of the log needs no state to follow it
 */
public record EntryRefs(int backlog, long[] positions, long[] messages) {

    public static EntryRefs of(int backlog, long position, long message) {
        return new EntryRefs(backlog, new long[] {position}, new long[] {message});
    }

    public int count() {
        return positions.length;
    }
}
