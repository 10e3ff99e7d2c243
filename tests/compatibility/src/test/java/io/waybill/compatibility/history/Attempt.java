package io.waybill.compatibility.history;

import java.time.Instant;

/** One send, acknowledgement or transaction, and what its client knows of how it ended. */
public final class Attempt {
    enum Outcome {
        /** The client has no answer that it can trust, so the broker may have done it or not. */
        IN_DOUBT,
        CONFIRMED,
        /** The client never asked for a commit. */
        ABANDONED
    }

    private volatile Outcome outcome = Outcome.IN_DOUBT;
    private volatile long sinceMs = System.currentTimeMillis();

    public Attempt confirmed() {
        return end(Outcome.CONFIRMED);
    }

    public Attempt abandoned() {
        return end(Outcome.ABANDONED);
    }

    boolean is(Outcome expected) {
        return outcome == expected;
    }

    private Attempt end(Outcome how) {
        sinceMs = System.currentTimeMillis();
        outcome = how;
        return this;
    }

    /** With the time, to be looked up in the brokers' logs. */
    @Override
    public String toString() {
        return outcome + " at " + Instant.ofEpochMilli(sinceMs);
    }
}
