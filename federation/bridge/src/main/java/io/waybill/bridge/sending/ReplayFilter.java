package io.waybill.bridge.sending;

import io.waybill.core.port.Clock;

/** Whether a route may take messages back to a broker that they have been through. */
final class ReplayFilter {
    private final long delayMs;
    private final Clock clock;
    private long servedLocallyAtMs;
    private boolean on;

    /** With an unlimited delay it never may. */
    ReplayFilter(long delayMs, Clock clock) {
        this.delayMs = delayMs;
        this.clock = clock;
        servedLocallyAtMs = clock.elapsedMs();
    }

    boolean isOn() {
        return on;
    }

    /** Returns whether {@link #isOn} has changed. */
    boolean update(boolean servedLocally) {
        long nowMs = clock.elapsedMs();
        if (servedLocally) {
            servedLocallyAtMs = nowMs;
        }
        boolean before = on;
        on = !servedLocally && nowMs - servedLocallyAtMs >= delayMs;
        return on != before;
    }
}
