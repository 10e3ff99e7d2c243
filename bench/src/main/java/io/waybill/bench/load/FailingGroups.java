package io.waybill.bench.load;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** Makes consumers fail on the first message of the first few groups, however often it comes. Thread-safe. */
public final class FailingGroups {
    private final AtomicLongArray attemptsByGroup;
    private volatile boolean over;

    public FailingGroups(int groups) {
        attemptsByGroup = new AtomicLongArray(groups);
    }

    /** A later message of a failing group is let through, so that the check finds it out of order. */
    boolean strike(int group, int sequence) {
        if (group < 0 || group >= attemptsByGroup.length() || sequence != 0 || over) {
            return false;
        }
        attemptsByGroup.incrementAndGet(group);
        return true;
    }

    /** Each failing group's attempts since the last call. */
    public long[] takeAttempts() {
        return IntStream.range(0, attemptsByGroup.length())
                .mapToLong(group -> attemptsByGroup.getAndSet(group, 0))
                .toArray();
    }

    /** From now on every message succeeds. */
    public void end() {
        over = true;
    }
}
