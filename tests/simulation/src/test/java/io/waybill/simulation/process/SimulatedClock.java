package io.waybill.simulation.process;

import io.waybill.core.port.Clock;
import java.util.concurrent.atomic.AtomicLong;

/** Time that passes only when it is told to. */
public final class SimulatedClock implements Clock {

    private static final long START_MS = 1_800_000_000_000L;

    private final AtomicLong wallMs;
    private long originMs = START_MS;

    public SimulatedClock() {
        this(new AtomicLong(START_MS));
    }

    private SimulatedClock(AtomicLong wallMs) {
        this.wallMs = wallMs;
    }

    /** The same time, with an origin of its own. */
    public SimulatedClock onAnotherMachine() {
        return new SimulatedClock(wallMs);
    }

    public void advance(long ms) {
        wallMs.addAndGet(ms);
    }

    /** Elapsed time means nothing from one process to the next. */
    void newOrigin() {
        originMs = wallMs();
    }

    @Override
    public long wallMs() {
        return wallMs.get();
    }

    @Override
    public long elapsedMs() {
        return wallMs() - originMs;
    }
}
