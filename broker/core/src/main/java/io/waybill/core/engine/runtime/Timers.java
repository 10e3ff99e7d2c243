package io.waybill.core.engine.runtime;

import io.waybill.core.port.Clock;
import java.util.Comparator;
import java.util.TreeSet;

/** Actions that are due later. Those due at the same time run in the order they were set. */
public final class Timers {

    private static final int MAX_RUNS_PER_TURN = 4096;
    private static final long MAX_DELAY_MS = Long.MAX_VALUE / 4;

    public final class Timer {
        private final long dueMs;
        private final long order = nextOrder++;
        private final Runnable action;

        private Timer(long dueMs, Runnable action) {
            this.dueMs = dueMs;
            this.action = action;
        }

        public void cancel() {
            pending.remove(this);
        }
    }

    private final Clock clock;
    private final TreeSet<Timer> pending = new TreeSet<>(
            Comparator.<Timer>comparingLong(timer -> timer.dueMs).thenComparingLong(timer -> timer.order));
    private long nextOrder;

    Timers(Clock clock) {
        this.clock = clock;
    }

    public Timer after(long delayMs, Runnable action) {
        Timer timer = new Timer(clock.elapsedMs() + Math.min(delayMs, MAX_DELAY_MS), action);
        pending.add(timer);
        return timer;
    }

    public void runDue() {
        for (int runs = 0; runs < MAX_RUNS_PER_TURN && msUntilNext() == 0; runs++) {
            Timer due = pending.first();
            pending.remove(due);
            due.action.run();
        }
    }

    public long msUntilNext() {
        return pending.isEmpty() ? Long.MAX_VALUE : Math.max(0, pending.first().dueMs - clock.elapsedMs());
    }
}
