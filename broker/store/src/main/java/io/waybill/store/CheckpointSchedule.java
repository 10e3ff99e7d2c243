package io.waybill.store;

import org.jspecify.annotations.Nullable;

/**
 * When a checkpoint is worth writing. One that only saves what has changed keeps the replay at a restart short. One that
 * also frees space has to look at every entry, so it waits until as much log has been written, or as much could be freed.
 */
final class CheckpointSchedule {

    enum Kind {
        SAVE,
        SAVE_AND_FREE
    }

    static final int ENTRY_BYTES = 32;

    private static final int SEGMENTS_BETWEEN = 3;
    private static final int TICKS_BETWEEN = 8;
    private static final int TICKS_BETWEEN_WHEN_FULL = 2;

    /** This share of a segment is worth a checkpoint once the log has gone quiet. */
    private static final int QUIET_SHARE = 16;

    private final long segmentBytes;
    private long writtenAtSave;
    private long writtenAtFree;
    private long heldAtFree = -1;
    private long mostHeld;
    private long saveCostBytes;
    private int ticks;
    private boolean ticked;
    private boolean quiet;
    private boolean failed;
    private boolean moreToFree;
    private volatile boolean asked;

    CheckpointSchedule(long segmentBytes) {
        this.segmentBytes = segmentBytes;
    }

    void tick(boolean logIsQuiet) {
        ticks = Math.min(ticks + 1, TICKS_BETWEEN);
        ticked = true;
        quiet = logIsQuiet;
    }

    /** Any thread may. */
    void askForOne() {
        asked = true;
    }

    /** The files may hold this much that the backlogs no longer count, or never did. */
    void mayHold(long bytes) {
        mostHeld = Math.max(mostHeld, bytes);
    }

    /** Null for none. Otherwise it takes the checkpoint as begun. */
    @Nullable
    Kind claim(long entries, long heldBytes, long writtenBytes, boolean diskFull, boolean savesChangesAlone) {
        mayHold(heldBytes);
        long cost = entries * ENTRY_BYTES;
        boolean muchWritten = writtenBytes - writtenAtFree >= Math.max(SEGMENTS_BETWEEN * segmentBytes, cost);
        boolean muchToFree = moreToFree || mostHeld - heldBytes >= Math.max(segmentBytes, cost);
        boolean anyToFree = moreToFree || heldBytes != heldAtFree || writtenBytes - writtenAtFree >= segmentBytes / 2;
        if (((muchWritten || asked) && !failed)
                || (ticks >= TICKS_BETWEEN && (muchToFree || failed))
                || (ticks >= TICKS_BETWEEN_WHEN_FULL && diskFull && anyToFree)) {
            asked = false;
            writtenAtSave = writtenBytes;
            writtenAtFree = writtenBytes;
            heldAtFree = heldBytes;
            mostHeld = heldBytes;
            return Kind.SAVE_AND_FREE;
        }
        long worthSaving = quiet ? segmentBytes / QUIET_SHARE : Math.max(segmentBytes, 2 * saveCostBytes);
        if (savesChangesAlone && ticked && !failed && writtenBytes - writtenAtSave >= worthSaving) {
            writtenAtSave = writtenBytes;
            return Kind.SAVE;
        }
        return null;
    }

    /** {@code bytes} is what it wrote, or negative if it failed. */
    void ended(Kind kind, long bytes, boolean couldFreeMore) {
        failed = bytes < 0;
        saveCostBytes = bytes;
        ticked = false;
        if (kind == Kind.SAVE_AND_FREE || failed) {
            moreToFree = couldFreeMore;
            ticks = 0;
        }
    }
}
