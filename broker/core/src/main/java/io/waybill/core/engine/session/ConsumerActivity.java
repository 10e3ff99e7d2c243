package io.waybill.core.engine.session;

/** What a subscriber has done, for those who ask why it holds things up. Times are UTC, and 0 is never. */
public final class ConsumerActivity {

    final long joinedAtMs;
    long dispatched;
    long acknowledged;
    long lastAckMs;
    long lastPullMs;

    public ConsumerActivity(long joinedAtMs) {
        this.joinedAtMs = joinedAtMs;
    }

    public long dispatched() {
        return dispatched;
    }

    public long joinedAtMs() {
        return joinedAtMs;
    }

    public long lastPullMs() {
        return lastPullMs;
    }

    public long acknowledged() {
        return acknowledged;
    }

    public long lastAckMs() {
        return lastAckMs;
    }
}
