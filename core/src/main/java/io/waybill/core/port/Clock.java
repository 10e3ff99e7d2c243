package io.waybill.core.port;

/** Time, as the engine is told it. */
public interface Clock {

    /** UTC, for records and expiry. It can jump. */
    long wallMs();

    /** From any origin, for timers. It never goes back. */
    long elapsedMs();
}
