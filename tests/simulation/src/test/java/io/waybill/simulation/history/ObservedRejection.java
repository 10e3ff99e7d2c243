package io.waybill.simulation.history;

/** A consumer's rejection of a copy under a retry policy. */
public final class ObservedRejection {

    public final long at;
    public final long atMs;
    /** Whether it was rejected by itself, which costs it an attempt. */
    public final boolean alone;

    /** 0 until the broker says that it is safe. */
    public long confirmedAt;

    ObservedRejection(long at, long atMs, boolean alone) {
        this.at = at;
        this.atMs = atMs;
        this.alone = alone;
    }
}
