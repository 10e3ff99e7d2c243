package io.waybill.openwire.transport;

import io.waybill.openwire.codec.WireFormat;

/** Decides, three times in each inactivity period, whether a keep-alive is due and whether the peer is gone. */
final class InactivityMonitor {

    private static final int TICKS_PER_PERIOD = 3;

    /** However short a period a client asks for, it costs no more than this. */
    private static final long MIN_TICK_MS = 10;

    private final long tickMs;
    private long graceTicks;
    private int silentTicks;
    private boolean heard;
    private boolean spoke;

    InactivityMonitor(WireFormat format) {
        tickMs = Math.max(MIN_TICK_MS, format.inactivityMs() / TICKS_PER_PERIOD);
        // A client sends no keep-alives until the initial delay is over, however short its period. Its first
        // check after that sends nothing either, so the first period counts from there.
        graceTicks = format.initialDelayMs() / tickMs + TICKS_PER_PERIOD;
    }

    long tickMs() {
        return tickMs;
    }

    void heard() {
        heard = true;
    }

    void spoke() {
        spoke = true;
    }

    /** Call once a tick. Silence does not count while the broker itself is not listening. */
    boolean peerIsGone(boolean listening) {
        silentTicks = heard || !listening ? 0 : silentTicks + 1;
        heard = false;
        return --graceTicks < 0 && silentTicks >= TICKS_PER_PERIOD;
    }

    /** Call once a tick. */
    boolean keepAliveIsDue() {
        boolean due = !spoke;
        spoke = false;
        return due;
    }
}
