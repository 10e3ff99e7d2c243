package io.waybill.transport;

import java.util.concurrent.atomic.AtomicLong;

/** The bytes on their way through one connection, and their limits. It is all that the two threads share. */
final class BytesInFlight {

    /** Beyond this much read but not yet handled by the engine thread, reading stops. */
    private static final long MAX_HANDED_OVER_BYTES = 2 << 20;

    /**
     * Beyond this much in replies that the client has not read, reading stops. Messages do not count: the engine
     * limits those, and a consumer that is behind must still be heard, if only to tell whether it is alive.
     */
    private static final long MAX_UNSENT_REPLY_BYTES = 1 << 20;

    private final AtomicLong handedOverBytes = new AtomicLong();
    private volatile long maxHandedOverBytes = MAX_HANDED_OVER_BYTES;
    private volatile boolean held;

    /** Used only on the event loop. */
    private long unsentReplyBytes;

    boolean mayRead() {
        return !held && handedOverBytes.get() <= maxHandedOverBytes && unsentReplyBytes <= MAX_UNSENT_REPLY_BYTES;
    }

    /** Returns whether that is a change. */
    boolean hold(boolean hold) {
        boolean changed = held != hold;
        held = hold;
        return changed;
    }

    boolean isHeld() {
        return held;
    }

    /** With {@code budgetIsSpent}, nothing more is read until all of it is handled. */
    void handedOver(long bytes, boolean budgetIsSpent) {
        maxHandedOverBytes = budgetIsSpent ? 0 : MAX_HANDED_OVER_BYTES;
        handedOverBytes.addAndGet(bytes);
    }

    /** Returns whether that brought the hand-over back within its limit. */
    boolean handled(long bytes) {
        long before = handedOverBytes.getAndAdd(-bytes);
        long limit = maxHandedOverBytes;
        return before > limit && before - bytes <= limit;
    }

    void writing(long replyBytes) {
        unsentReplyBytes += replyBytes;
    }

    void written(long replyBytes) {
        unsentReplyBytes -= replyBytes;
    }
}
