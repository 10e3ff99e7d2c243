package io.waybill.core.engine.queue;

import com.carrotsearch.hppc.LongHashSet;
import com.carrotsearch.hppc.LongObjectHashMap;
import io.waybill.core.engine.runtime.Timers;
import io.waybill.core.port.Clock;
import io.waybill.core.record.Change;
import java.util.function.LongConsumer;

/** One backlog's entries that may not go out yet: those in their back-off, and those that are parked. */
public final class RetrySchedule {

    private final Timers timers;
    private final Clock clock;
    private final LongConsumer due;
    private final LongObjectHashMap<Timers.Timer> backingOff = new LongObjectHashMap<>(0);
    private final LongHashSet parked = new LongHashSet(0);

    RetrySchedule(Timers timers, Clock clock, LongConsumer due) {
        this.timers = timers;
        this.clock = clock;
        this.due = due;
    }

    /**
     * Holds the entry back if that time is still to come, and returns whether it is. It waits no longer than its whole
     * back-off, since the time may come from before a restart, and from a clock that has been set back since.
     */
    boolean holdUntil(long position, long notBeforeMs, long backOffMs) {
        if (notBeforeMs == Change.AttemptEnded.PARKED) {
            parked.add(position);
        } else if (notBeforeMs > clock.wallMs()) {
            long waitMs = Math.min(backOffMs, notBeforeMs - clock.wallMs());
            backingOff.put(position, timers.after(waitMs, () -> endNow(position)));
        } else {
            return false;
        }
        return true;
    }

    public boolean holds(long position) {
        return (!backingOff.isEmpty() && backingOff.containsKey(position))
                || (!parked.isEmpty() && parked.contains(position));
    }

    public void endNow(long position) {
        forget(position);
        due.accept(position);
    }

    void forget(long position) {
        if (holds(position) && !parked.remove(position)) {
            backingOff.remove(position).cancel();
        }
    }

    public int backingOffCount() {
        return backingOff.size();
    }

    public int parkedCount() {
        return parked.size();
    }
}
