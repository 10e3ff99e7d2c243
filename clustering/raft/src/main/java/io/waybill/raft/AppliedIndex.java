package io.waybill.raft;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** How far the store has come, and how much of the Raft log may therefore go. Any thread may call. */
final class AppliedIndex {
    /** The log is purged a file at a time, so marks that lie closer are of no use. */
    private static final long STEP_BYTES = RatisSettings.LOG_FILE_BYTES / 4;

    /** A node that has copied the store gets this long to come for the log that follows it. */
    private static final long HOLD_NS = TimeUnit.SECONDS.toNanos(60);

    private record Step(AppliedPosition mark, long atBytes) {}

    /** A node that copies the store needs the log after {@code index}, at least until it has reached {@code goal}. */
    private record Hold(long index, long goal, long untilNs) {}

    private final ArrayDeque<Step> steps = new ArrayDeque<>();
    private final Map<String, Hold> holds = new HashMap<>();
    private AppliedPosition stored;
    private AppliedPosition released;
    private long bytes;
    private long bytesAtLastStep;

    AppliedIndex(AppliedPosition saved) {
        stored = saved;
        released = saved;
    }

    /** The store has synced all up to this mark, which lies that many bytes of log after the one before. */
    synchronized void note(AppliedPosition mark, long logBytes) {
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

    synchronized AppliedPosition stored() {
        return stored;
    }

    /** The log is not needed up to here. */
    synchronized AppliedPosition released() {
        return released;
    }

    /** The mark for a copy of the store that is made from now on. A whole log is better: it names every member. */
    synchronized AppliedPosition holdFor(String node) {
        AppliedPosition mark = released.isStart() ? released : stored;
        holds.put(node, new Hold(mark.index(), stored.index(), System.nanoTime() + HOLD_NS));
        return mark;
    }

    /** The node is still copying. */
    synchronized void renewHold(String node) {
        holds.computeIfPresent(
                node, (unused, hold) -> new Hold(hold.index, stored.index(), System.nanoTime() + HOLD_NS));
    }

    /** A member has stored this much. */
    synchronized void endHoldIfMet(String node, long storedIndex) {
        holds.computeIfPresent(node, (unused, hold) -> storedIndex >= hold.goal ? null : hold);
    }

    /** Gives up what the slowest member has and no copy needs, and whatever lies further back than may be kept. */
    synchronized void release(long slowestIndex, long keepBytes, long keepBytesForCopy) {
        holds.values().removeIf(hold -> System.nanoTime() - hold.untilNs > 0);
        long needless = holds.values().stream().mapToLong(Hold::index).reduce(slowestIndex, Math::min);
        long keep = holds.isEmpty() ? keepBytes : keepBytesForCopy;
        while (!steps.isEmpty()
                && (steps.getFirst().mark.index() < needless || bytes - steps.getFirst().atBytes > keep)) {
            released = steps.removeFirst().mark;
        }
    }

    synchronized void releaseAll() {
        steps.clear();
        released = stored;
    }
}
