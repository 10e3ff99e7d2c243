package io.waybill.openwire.transport;

import java.util.concurrent.atomic.AtomicLong;

/** The bytes on their way through one connection, and their limits. It is all that the two threads share. */
final class Traffic {

    /** Beyond this much read but not yet handled by the engine thread, reading stops. */
    private static final long MAX_HANDED_OVER_BYTES = 2 << 20;

    /** Beyond this much not yet taken by the socket, messages stay in their queues. */
    private static final long MAX_UNSENT_BYTES = 1 << 20;

    private static final long DRAINED_BYTES = MAX_UNSENT_BYTES / 2;

    /**
     * Beyond this much in replies that the client has not read, reading stops. Messages do not count: a consumer that
     * is behind must still be heard, both for its acknowledgements and to tell whether it is alive.
     */
    private static final long MAX_UNSENT_REPLY_BYTES = 1 << 20;

    private final AtomicLong handedOverBytes = new AtomicLong();
    private final AtomicLong unsentBytes = new AtomicLong();
    private volatile boolean held;

    /** Used only on the event loop. */
    private long unsentReplyBytes;

    boolean mayRead() {
        return !held && handedOverBytes.get() <= MAX_HANDED_OVER_BYTES && unsentReplyBytes <= MAX_UNSENT_REPLY_BYTES;
    }

    /** Returns whether that is a change. */
    boolean hold(boolean hold) {
        boolean changed = held != hold;
        held = hold;
        return changed;
    }

    void handedOver(long bytes) {
        handedOverBytes.addAndGet(bytes);
    }

    /** Returns whether that brought the hand-over back within its limit. */
    boolean handled(long bytes) {
        return fellTo(MAX_HANDED_OVER_BYTES, handedOverBytes, bytes);
    }

    boolean isCongested(long collectedBytes) {
        return unsentBytes.get() + collectedBytes > MAX_UNSENT_BYTES;
    }

    void queued(long bytes) {
        unsentBytes.addAndGet(bytes);
    }

    void writing(long replyBytes) {
        unsentReplyBytes += replyBytes;
    }

    /** Returns whether that made room for more messages. */
    boolean written(long bytes, long replyBytes) {
        unsentReplyBytes -= replyBytes;
        return fellTo(DRAINED_BYTES, unsentBytes, bytes);
    }

    private static boolean fellTo(long mark, AtomicLong level, long by) {
        long before = level.getAndAdd(-by);
        return before > mark && before - by <= mark;
    }
}
