package io.waybill.bridge.sending;

import io.waybill.bridge.link.LocalBroker;

/** Whether a route may take messages back to a broker that they have been through. */
final class ReplayFilter {
    private final long delayMs;
    private long servedLocallyAtMs = LocalBroker.elapsedMs();
    private boolean on;

    /** With an unlimited delay it never may. */
    ReplayFilter(long delayMs) {
        this.delayMs = delayMs;
    }

    boolean isOn() {
        return on;
    }

    /** Returns whether {@link #isOn} has changed. */
    boolean update(boolean servedLocally) {
        long nowMs = LocalBroker.elapsedMs();
        if (servedLocally) {
            servedLocallyAtMs = nowMs;
        }
        boolean before = on;
        on = !servedLocally && nowMs - servedLocallyAtMs >= delayMs;
        return on != before;
    }
}
