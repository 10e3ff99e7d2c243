package io.waybill.store;

/**
 * When a checkpoint is worth writing. Its cost grows with the backlog, so it waits until as much log has been written,
 * or as much could be freed. That bounds both the replay at a restart and the share of the disk's time.
 */
final class CheckpointSchedule {

    static final int ENTRY_BYTES = 32;

    private static final int SEGMENTS_BETWEEN = 3;
    private static final int TICKS_BETWEEN = 8;
    private static final int TICKS_BETWEEN_WHEN_FULL = 2;

    private final long segmentBytes;
    private long writtenAtLast;
    private long heldAtLast = -1;
    private long mostHeld;
    private int ticks;
    private boolean failed;
    private boolean moreToFree;

    CheckpointSchedule(long segmentBytes) {
        this.segmentBytes = segmentBytes;
    }

    void tick() {
        ticks = Math.min(ticks + 1, TICKS_BETWEEN);
    }

    /** The files may hold this much that the backlogs no longer count, or never did. */
    void mayHold(long bytes) {
        mostHeld = Math.max(mostHeld, bytes);
    }

    /** If it says yes, it takes the checkpoint as begun. */
    boolean claim(long entries, long heldBytes, long writtenBytes, boolean diskFull) {
        mayHold(heldBytes);
        long cost = entries * ENTRY_BYTES;
        boolean longReplay = writtenBytes - writtenAtLast >= Math.max(SEGMENTS_BETWEEN * segmentBytes, cost);
        boolean muchToFree = moreToFree || mostHeld - heldBytes >= Math.max(segmentBytes, cost);
        boolean anyToFree = moreToFree || heldBytes != heldAtLast || writtenBytes - writtenAtLast >= segmentBytes / 2;
        boolean due = (longReplay && !failed)
                || (ticks >= TICKS_BETWEEN && (muchToFree || failed))
                || (ticks >= TICKS_BETWEEN_WHEN_FULL && diskFull && anyToFree);
        if (due) {
            writtenAtLast = writtenBytes;
            heldAtLast = heldBytes;
            mostHeld = heldBytes;
        }
        return due;
    }

    void ended(boolean succeeded, boolean couldFreeMore) {
        failed = !succeeded;
        moreToFree = couldFreeMore;
        ticks = 0;
    }
}
