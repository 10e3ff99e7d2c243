package io.waybill.core.engine.runtime;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The bytes of messages between dispatch and their sockets, over all connections. Each consumer gets a copy of its own,
 * and any window lets one message through. So once the budget is spent, large messages stay in their backlogs.
 */
public final class OutboundBudget {

    /** A message up to this size never waits for the budget. */
    private static final int SMALL_BYTES = 256 << 10;

    private static final long MIN_LIMIT_BYTES = 32 << 20;

    private final long limitBytes;
    private final Set<Runnable> waiting = new LinkedHashSet<>();
    private long bytes;

    OutboundBudget(long memoryBytes) {
        limitBytes = Math.max(MIN_LIMIT_BYTES, memoryBytes);
    }

    long bytes() {
        return bytes;
    }

    void count(long more) {
        bytes += more;
        if (bytes < limitBytes && !waiting.isEmpty()) {
            wakeWaiting();
        }
    }

    public boolean isSpentFor(int size) {
        return bytes >= limitBytes && size > SMALL_BYTES;
    }

    /** If it does not, {@code wake} runs when it might. */
    public boolean admits(int size, Runnable wake) {
        boolean admits = !isSpentFor(size);
        if (!admits) {
            waiting.add(wake);
        }
        return admits;
    }

    /** While anything waits, those who hold the budget must read or go. Whatever still waits will ask again. */
    public void endPeriod(Runnable hurryReaders) {
        if (!waiting.isEmpty()) {
            hurryReaders.run();
            wakeWaiting();
        }
    }

    private void wakeWaiting() {
        waiting.forEach(Runnable::run);
        waiting.clear();
    }
}
