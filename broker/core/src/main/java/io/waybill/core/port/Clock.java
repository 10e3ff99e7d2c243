package io.waybill.core.port;

import java.time.ZoneId;
import java.time.ZoneOffset;

/** Time, as the engine is told it. */
public interface Clock {

    /** UTC, for records and expiry. It can jump. */
    long wallMs();

    /** From any origin, for timers. It never goes back. */
    long elapsedMs();

    /** The zone that cron expressions are read in. */
    default ZoneId zone() {
        return ZoneOffset.UTC;
    }
}
