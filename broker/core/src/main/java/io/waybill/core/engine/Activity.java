package io.waybill.core.engine;

/** What a subscriber has done, for those who ask why it holds things up. Times are UTC, and 0 is never. */
final class Activity {

    final long joinedAtMs;
    long dispatched;
    long acknowledged;
    long lastAckMs;
    long lastPullMs;

    Activity(long joinedAtMs) {
        this.joinedAtMs = joinedAtMs;
    }
}
