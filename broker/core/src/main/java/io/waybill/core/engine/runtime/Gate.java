package io.waybill.core.engine.runtime;

import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Set;

/** The one durability gate. Whatever leaves the engine for a client waits here, in that client's {@link Outbox}. */
public final class Gate {

    /** Past this much on its way to sockets, every connection's window shrinks, so that many cannot fill the heap. */
    private static final long CROWDED_BYTES = 32 << 20;

    private static final long WINDOW_BYTES = 2 << 20;
    private static final long CROWDED_WINDOW_BYTES = 16 << 10;

    /**
     * Any window lets one message through, however large. So past this much that is dispatched and still waits for the
     * disk, nothing more is dispatched to anyone. No socket can keep that from falling again.
     */
    private static final long MAX_UNRELEASED_BYTES = 16 << 20;

    final Journal journal;
    final WorkBudget work;
    final OutboundBudget outbound;
    private final ArrayDeque<Outbox> waiting = new ArrayDeque<>();
    /** For those who are not clients, whose answers each find their own way out. */
    private final ArrayDeque<Effect.Tell> unattached = new ArrayDeque<>();

    private final Set<Outbox> crowdedOut = new LinkedHashSet<>();
    private final long maxNewsBytes;
    private final SharedHeap heap;
    private long unreleasedBytes;

    /** See {@link Outbox#tellUnasked}. */
    long unreadNewsBytes;

    Gate(Journal journal, WorkBudget work, long memoryBytes, long maxNewsBytes, SharedHeap heap) {
        this.heap = heap;
        heap.count(() -> unreadNewsBytes);
        this.maxNewsBytes = maxNewsBytes;
        this.journal = journal;
        this.work = work;
        this.outbound = new OutboundBudget(memoryBytes);
    }

    public OutboundBudget outbound() {
        return outbound;
    }

    /** How many bytes of messages one connection may have between dispatch and its socket. */
    long windowBytes() {
        return outbound.bytes() > CROWDED_BYTES ? CROWDED_WINDOW_BYTES : WINDOW_BYTES;
    }

    boolean hasRoomForNews() {
        return unreadNewsBytes < heap.allow(maxNewsBytes);
    }

    boolean isHalfFullOfNews() {
        return unreadNewsBytes >= heap.allow(maxNewsBytes) / 2;
    }

    void countUnreleased(long bytes) {
        unreleasedBytes += bytes;
    }

    /** If it does not, the outbox is told when it does. */
    boolean admitsMoreFrom(Outbox outbox) {
        boolean admits = unreleasedBytes < MAX_UNRELEASED_BYTES;
        if (!admits) {
            crowdedOut.add(outbox);
        }
        return admits;
    }

    void watch(Outbox outbox) {
        waiting.addLast(outbox);
    }

    public void whenLogged(Runnable action) {
        journal.await(journal.lastSequence());
        unattached.addLast(new Effect.Tell(journal.lastSequence(), 0, action));
    }

    private boolean hasUnattachedReady() {
        return !unattached.isEmpty()
                && journal.isCommitted(unattached.getFirst().after());
    }

    public void release() {
        for (int left = unattached.size(); left > 0 && hasUnattachedReady(); left--) {
            unattached.removeFirst().carryOut();
        }
        for (int left = waiting.size(); left > 0; left--) {
            Outbox outbox = waiting.removeFirst();
            if (outbox.release()) {
                waiting.addLast(outbox);
            }
        }
        if (!crowdedOut.isEmpty() && unreleasedBytes < MAX_UNRELEASED_BYTES) {
            crowdedOut.forEach(Outbox::admitted);
            crowdedOut.clear();
        }
    }

    public boolean isEmpty() {
        return waiting.isEmpty() && unattached.isEmpty();
    }

    /** Whether a client's own reaction to a release has left more to release. */
    public boolean hasReady() {
        for (Outbox outbox : waiting) {
            if (outbox.hasReady()) {
                return true;
            }
        }
        return hasUnattachedReady();
    }
}
