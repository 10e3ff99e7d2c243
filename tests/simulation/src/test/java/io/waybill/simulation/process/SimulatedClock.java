package io.waybill.simulation.process;

import io.waybill.core.port.Clock;

/** Time that passes only when it is told to. */
public final class SimulatedClock implements Clock {

    private static final long START_MS = 1_800_000_000_000L;

    private long wallMs = START_MS;
    private long originMs = START_MS;

    public void advance(long ms) {
        wallMs += ms;
    }

    /** Elapsed time means nothing from one process to the next. */
    void newOrigin() {
        originMs = wallMs;
    }

    @Override
    public long wallMs() {
        return wallMs;
    }

    @Override
    public long elapsedMs() {
        return wallMs - originMs;
    }
}
