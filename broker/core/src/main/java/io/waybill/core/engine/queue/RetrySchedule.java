package io.waybill.core.engine.queue;

import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.engine.runtime.Steps;
import io.waybill.core.engine.runtime.Timers;
import io.waybill.core.engine.runtime.WorkBudget;
import io.waybill.core.port.Clock;
import io.waybill.core.record.Change;
import io.waybill.core.state.Entries;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One backlog's entries that may not go out yet: those in their back-off, parked or quarantined. The end of a back-off is
 * kept in the entry, and 64 neighbours share one timer, so that millions take little of the heap.
 */
public final class RetrySchedule {

    private static final long MAX_WAIT_MS = Long.MAX_VALUE / 4;

    private static final class Neighbours {
        final long firstPosition;
        long backingOff;
        long dueMs = Long.MAX_VALUE;
        Timers.@Nullable Timer timer;

        Neighbours(long firstPosition) {
            this.firstPosition = firstPosition;
        }
    }

    private final Entries entries;
    private final Timers timers;
    private final Clock clock;
    private final WorkBudget work;
    private final LongConsumer due;
    private final TreeMap<Long, Neighbours> backingOff = new TreeMap<>();
    private final PositionSet parked = new PositionSet();
    private final PositionSet quarantined = new PositionSet();
    private long backingOffCount;

    RetrySchedule(Entries entries, EngineRuntime runtime, LongConsumer due) {
        this.entries = entries;
        this.timers = runtime.timers();
        this.clock = runtime.clock();
        this.work = runtime.work();
        this.due = due;
    }

    /**
     * Holds the entry back if that time is still to come, and returns whether it is. It waits no longer than its whole
     * back-off, since the time may come from before a restart, and from a clock that has been set back since.
     */
    boolean holdUntil(long position, long notBeforeMs, long backOffMs) {
        if (notBeforeMs >= Change.AttemptEnded.QUARANTINED) {
            (notBeforeMs == Change.AttemptEnded.PARKED ? parked : quarantined).add(position);
        } else if (notBeforeMs > clock.wallMs()) {
            long dueMs = clock.elapsedMs() + Math.min(Math.min(backOffMs, MAX_WAIT_MS), notBeforeMs - clock.wallMs());
            Neighbours its = backingOff.computeIfAbsent(position & -Long.SIZE, Neighbours::new);
            its.backingOff |= 1L << position;
            backingOffCount++;
            entries.setDueMs(position, dueMs);
            wakeBy(its, dueMs);
        } else {
            return false;
        }
        return true;
    }

    public boolean holds(long position) {
        return neighboursIfBackingOff(position) != null || parked.contains(position) || quarantined.contains(position);
    }

    public void endNow(long position) {
        forget(position);
        due.accept(position);
    }

    void forget(long position) {
        Neighbours its = neighboursIfBackingOff(position);
        if (its != null) {
            its.backingOff &= ~(1L << position);
            backingOffCount--;
            if (its.backingOff == 0) {
                backingOff.remove(its.firstPosition);
                stopTimer(its);
            }
        } else if (!parked.remove(position)) {
            quarantined.remove(position);
        }
    }

    /** The backlog is deleted. */
    void clear() {
        for (Neighbours each : backingOff.values()) {
            each.backingOff = 0;
            stopTimer(each);
        }
        backingOff.clear();
        parked.clear();
        quarantined.clear();
    }

    public long backingOffCount() {
        return backingOffCount;
    }

    public long parkedCount() {
        return parked.size();
    }

    public PositionSet quarantined() {
        return quarantined;
    }

    private @Nullable Neighbours neighboursIfBackingOff(long position) {
        Neighbours its = backingOff.isEmpty() ? null : backingOff.get(position & -Long.SIZE);
        return its != null && (its.backingOff & (1L << position)) != 0 ? its : null;
    }

    private void wakeBy(Neighbours some, long dueMs) {
        if (dueMs < some.dueMs) {
            stopTimer(some);
            some.dueMs = dueMs;
            Steps steps = new Steps(work, () -> endDue(some));
            some.timer = timers.after(Math.max(0, dueMs - clock.elapsedMs()), steps::soon);
        }
    }

    private static void stopTimer(Neighbours some) {
        if (some.timer != null) {
            some.timer.cancel();
        }
        some.dueMs = Long.MAX_VALUE;
    }

    private boolean endDue(Neighbours some) {
        stopTimer(some);
        long nextDueMs = Long.MAX_VALUE;
        for (long rest = some.backingOff; rest != 0; rest &= rest - 1) {
            long position = some.firstPosition + Long.numberOfTrailingZeros(rest);
            work.charge(1);
            if (entries.dueMs(position) <= clock.elapsedMs()) {
                endNow(position);
            } else {
                nextDueMs = Math.min(nextDueMs, entries.dueMs(position));
            }
        }
        wakeBy(some, nextDueMs);
        return false;
    }
}
