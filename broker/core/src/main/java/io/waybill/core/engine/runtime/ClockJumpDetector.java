package io.waybill.core.engine.runtime;

import io.waybill.core.port.Clock;
import io.waybill.core.text.Units;

/** Says when the time of day jumps, since that explains why messages expire or fall due all at once, or not at all. */
public final class ClockJumpDetector {

    private static final long NOTABLE_JUMP_MS = 5000;

    private final Clock clock;
    private final Warnings warnings;
    private long offsetMs;

    public ClockJumpDetector(Clock clock, Warnings warnings) {
        this.clock = clock;
        this.warnings = warnings;
        this.offsetMs = clock.wallMs() - clock.elapsedMs();
    }

    public void endPeriod() {
        long jumpMs = clock.wallMs() - clock.elapsedMs() - offsetMs;
        offsetMs += jumpMs;
        if (Math.abs(jumpMs) >= NOTABLE_JUMP_MS) {
            warnings.warn("The clock jumped " + (jumpMs > 0 ? "forward" : "back") + " by "
                    + Units.durationInWords(Math.abs(jumpMs))
                    + ". Expiry, schedules and the trace's max-age follow it");
        }
    }
}
