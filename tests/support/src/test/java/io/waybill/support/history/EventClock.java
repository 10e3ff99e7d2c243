package io.waybill.support.history;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Microseconds since the epoch that never repeat or go back, so that they order the events of all threads. */
final class EventClock {
    static final long NEVER = Long.MAX_VALUE;

    private static final long OFFSET_US = System.currentTimeMillis() * 1000 - System.nanoTime() / 1000;
    private static final AtomicLong LAST_US = new AtomicLong();

    private EventClock() {}

    static long nowUs() {
        return LAST_US.updateAndGet(last -> Math.max(last + 1, OFFSET_US + System.nanoTime() / 1000));
    }

    /** The time of day in UTC, to be looked up in the brokers' logs. */
    static String show(long us) {
        return us == NEVER
                ? "never"
                : Instant.EPOCH.plus(us, ChronoUnit.MICROS).toString().substring("2000-01-01T".length());
    }
}
