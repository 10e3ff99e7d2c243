package io.waybill.core.engine;

import io.waybill.core.port.Clock;

/** Says when the time of day jumps, since that explains why messages expire or fall due all at once, or not at all. */
final class ClockWatch {

    private static final long NOTABLE_JUMP_MS = 5000;

    private final Clock clock;
    private final Notices notices;
    private long offsetMs;

    ClockWatch(Clock clock, Notices notices) {
        this.clock = clock;
        this.notices = notices;
        this.offsetMs = clock.wallMs() - clock.elapsedMs();
    }

    void endPeriod() {
        long jumpMs = clock.wallMs() - clock.elapsedMs() - offsetMs;
        offsetMs += jumpMs;
        if (Math.abs(jumpMs) >= NOTABLE_JUMP_MS) {
            notices.warn("The clock jumped " + (jumpMs > 0 ? "forward" : "back") + " by "
                    + Words.duration(Math.abs(jumpMs)) + ". Expiry, schedules and the trace's max-age follow it");
        }
    }
}
