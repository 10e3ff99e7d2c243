package io.waybill.core.engine;

import java.util.ArrayDeque;

/** The one durability gate. Whatever leaves the engine for a client waits here, in that client's {@link Outbox}. */
final class Gate {

    /** Past this much on its way to sockets, every connection's window shrinks, so that many cannot fill the heap. */
    private static final long CROWDED_BYTES = 32 << 20;

    private static final long WINDOW_BYTES = 2 << 20;
    private static final long CROWDED_WINDOW_BYTES = 16 << 10;

    final Journal journal;
    private final ArrayDeque<Outbox> waiting = new ArrayDeque<>();
    /** For those who are not clients, whose answers each find their own way out. */
    private final ArrayDeque<Effect.Tell> unattached = new ArrayDeque<>();

    private long outboundBytes;

    Gate(Journal journal) {
        this.journal = journal;
    }

    /** How many bytes of messages one connection may have between dispatch and its socket. */
    long windowBytes() {
        return outboundBytes > CROWDED_BYTES ? CROWDED_WINDOW_BYTES : WINDOW_BYTES;
    }

    void countOutbound(long bytes) {
        outboundBytes += bytes;
    }

    void watch(Outbox outbox) {
        waiting.addLast(outbox);
    }

    void whenLogged(Runnable action) {
        journal.await(journal.lastSequence());
        unattached.addLast(new Effect.Tell(journal.lastSequence(), 0, action));
    }

    private boolean hasUnattachedReady() {
        return !unattached.isEmpty()
                && journal.isCommitted(unattached.getFirst().after());
    }

    void release() {
        for (int left = unattached.size(); left > 0 && hasUnattachedReady(); left--) {
            unattached.removeFirst().telling().run();
        }
        for (int left = waiting.size(); left > 0; left--) {
            Outbox outbox = waiting.removeFirst();
            if (outbox.release()) {
                waiting.addLast(outbox);
            }
        }
    }

    boolean isEmpty() {
        return waiting.isEmpty() && unattached.isEmpty();
    }

    /** Whether a client's own reaction to a release has left more to release. */
    boolean hasReady() {
        for (Outbox outbox : waiting) {
            if (outbox.hasReady()) {
                return true;
            }
        }
        return hasUnattachedReady();
    }
}
