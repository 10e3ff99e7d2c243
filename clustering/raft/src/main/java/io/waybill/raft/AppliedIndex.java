package io.waybill.raft;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** How far the store has come, and how much of the Raft log may therefore go. Any thread may call. */
final class AppliedIndex {
    /** The log is purged a file at a time, so positions that lie closer are of no use. */
    private static final long STEP_BYTES = RatisSettings.LOG_FILE_BYTES / 4;

    /** A node that has copied the store gets this long to come for the log that follows it. */
    private static final long HOLD_NS = TimeUnit.SECONDS.toNanos(60);

    private record Step(AppliedPosition position, long atBytes) {}

    /** A node that copies the store needs the log after {@code index}, at least until it has reached {@code goal}. */
    private record Retention(long index, long goal, long untilNs) {}

    private final ArrayDeque<Step> steps = new ArrayDeque<>();
    private final Map<String, Retention> holds = new HashMap<>();
    private AppliedPosition stored;
    private AppliedPosition released;
    private long bytes;
    private long bytesAtLastStep;

    AppliedIndex(AppliedPosition saved) {
        stored = saved;
        released = saved;
    }

    /** The store has synced all up to this position, which lies that many bytes of log after the one before. */
    synchronized void note(AppliedPosition position, long logBytes) {
        bytes += logBytes;
        // News of one sync can overtake that of the one before.
        if (position.index() > stored.index()) {
            stored = position;
            if (bytes - bytesAtLastStep >= STEP_BYTES) {
                steps.addLast(new Step(position, bytes));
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

    /** The position for a copy of the store that is made from now on. A whole log is better: it names every member. */
    synchronized AppliedPosition holdFor(String node) {
        AppliedPosition position = released.isStart() ? released : stored;
        holds.put(node, new Retention(position.index(), stored.index(), System.nanoTime() + HOLD_NS));
        return position;
    }

    /** The node is still copying. */
    synchronized void renewHold(String node) {
        holds.computeIfPresent(
                node, (unused, hold) -> new Retention(hold.index, stored.index(), System.nanoTime() + HOLD_NS));
    }

    /** A member has stored this much. */
    synchronized void endHoldIfMet(String node, long storedIndex) {
        holds.computeIfPresent(node, (unused, hold) -> storedIndex >= hold.goal ? null : hold);
    }

    /** Gives up what the slowest member has and no copy needs, and whatever lies further back than may be kept. */
    synchronized void release(long slowestIndex, long keepBytes, long keepBytesForCopy) {
        holds.values().removeIf(hold -> System.nanoTime() - hold.untilNs > 0);
        long purgeable = holds.values().stream().mapToLong(Retention::index).reduce(slowestIndex, Math::min);
        long keep = holds.isEmpty() ? keepBytes : keepBytesForCopy;
        while (!steps.isEmpty()
                && (steps.getFirst().position.index() < purgeable || bytes - steps.getFirst().atBytes > keep)) {
            released = steps.removeFirst().position;
        }
    }

    synchronized void releaseAll() {
        steps.clear();
        released = stored;
    }
}
