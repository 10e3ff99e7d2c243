package io.waybill.core.engine.session;

/**
 * How much of what waits for room may be let in over a limit, so that a blocked connection is read on. It grows with
 * the square root of time: it never stops, so whatever stands behind the sends is reached, and it stays small for days.
 */
final class OverflowAllowance {

    private final long bytesInFirstSecond;
    private long startMs;
    private long spentBytes;

    OverflowAllowance(long bytesInFirstSecond, long startMs) {
        this.bytesInFirstSecond = bytesInFirstSecond;
        this.startMs = startMs;
    }

    void postponeTo(long laterMs) {
        startMs = laterMs;
    }

    boolean hasStarted(long nowMs) {
        return nowMs >= startMs;
    }

    boolean isLeft(long nowMs) {
        return hasStarted(nowMs) && spentBytes < bytesInFirstSecond * Math.sqrt((nowMs - startMs) / 1000.0);
    }

    /** It may be overdrawn, and is given back with a negative number. */
    void spend(long bytes) {
        spentBytes += bytes;
    }
}
