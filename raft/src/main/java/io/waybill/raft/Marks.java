package io.waybill.raft;

import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;

/** How far the store has come, and how much of the Raft log may therefore go. Any thread may call. */
final class Marks {
    /** The log is purged a file at a time, so marks that lie closer are of no use. */
    private static final long STEP_BYTES = RatisSettings.LOG_FILE_BYTES / 4;

    /** A node that has copied the store gets this long to come for the log that follows it. */
    private static final long HOLD_NS = TimeUnit.SECONDS.toNanos(60);

    private record Step(Mark mark, long atBytes) {}

    private final ArrayDeque<Step> steps = new ArrayDeque<>();
    private Mark stored;
    private Mark released;
    private long bytes;
    private long bytesAtLastStep;
    private long heldUntilNs = System.nanoTime();
private long heldIndex;

    Marks(Mark saved) {
        stored = saved;
        released = saved;
    }

    /** The store has synced all up to this mark, which lies that many bytes of log after the one before. */
    synchronized void note(Mark mark, long logBytes) {
        bytes += logBytes;
        // News of one sync can overtake that of the one before.
        if (mark.index() > stored.index()) {
            stored = mark;
            if (bytes - bytesAtLastStep >= STEP_BYTES) {
                steps.addLast(new Step(mark, bytes));
                bytesAtLastStep = bytes;
            }
        }
    }

    synchronized Mark stored() {
        return stored;
    }

    /** The log is not needed up to here. */
    synchronized Mark released() {
        return released;
    }

    /** The mark for a copy of the store that is made from now on. A whole log is better: it names every member. */
synchronized Mark holdForCopy() {
Mark mark = released.isStart() ? released : stored;
heldIndex = isHeld() ? Math.min(heldIndex, mark.index()) : mark.index();
keepHolding();
return mark;
}

synchronized void keepHolding() {
heldUntilNs = System.nanoTime() + HOLD_NS;
}

/** Gives up what the slowest member has and no copy needs, and whatever lies further back than may be kept. */
synchronized void release(long slowestIndex, long keepBytes, long keepBytesForCopy) {
long needless = isHeld() ? Math.min(slowestIndex, heldIndex) : slowestIndex;
long keep = isHeld() ? keepBytesForCopy : keepBytes;
while (!steps.isEmpty() && (steps.getFirst().mark.index() <= needless || bytes - steps.getFirst().atBytes > keep)) {
released = steps.removeFirst().mark;
}
}


private boolean isHeld() {
return System.nanoTime() - heldUntilNs < 0;
}

synchronized void releaseAll() {
        steps.clear();
        released = stored;
    }
}
