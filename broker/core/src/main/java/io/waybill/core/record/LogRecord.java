package io.waybill.core.record;

/**
 * One decision. Each record is whole in itself, so any prefix of the log is a valid state.
 *
 * @param sequence its place in the log, from 1 without gaps; a stored message is known by this number for life
 * @param actor the sequence of the {@link Change.ActorJoined} record of who caused it, or {@link #BROKER}
 */
public record LogRecord(long sequence, long timeMs, long actor, Reason reason, Change change) {

    public static final long BROKER = 0;

    private static final int SMALL_RECORD_BYTES = 64;

    /** About what it takes, on the heap or in the log. */
    public int roughBytes() {
        if (change instanceof Change.Stored stored) {
            return stored.size();
        }
        if (change instanceof Change.DeadLettered note && note.cause() != null) {
            return SMALL_RECORD_BYTES + note.cause().length();
        }
        return change instanceof Change.Discarded discarded
                ? discarded.message().size()
                : SMALL_RECORD_BYTES;
    }
}
