package io.waybill.core.engine.session;

import io.waybill.core.engine.runtime.Journal;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The sessions that flow control holds back. */
public final class ThrottledSessions {

    /** A send up to this size may always wait for room. */
    private static final int SMALL_SEND_BYTES = 256 << 10;

    private final Journal journal;
    private final long maxHeldBackBytes;
    private final Set<FlowControl> throttled = new LinkedHashSet<>();

    public ThrottledSessions(Journal journal, long maxHeldBackBytes) {
        this.journal = journal;
        this.maxHeldBackBytes = maxHeldBackBytes;
    }

    public Collection<FlowControl> all() {
        return throttled;
    }

    /** Whoever is first gets the room that there is, so the first goes last next time. */
    public void regulate() {
        if (throttled.isEmpty()) {
            return;
        }
        long before = journal.lastSequence();
        List<FlowControl> sessions = List.copyOf(throttled);
        for (FlowControl session : sessions) {
            if (!session.regulate()) {
                throttled.remove(session);
            }
        }
        if (journal.lastSequence() != before && throttled.remove(sessions.get(0))) {
            throttled.add(sessions.get(0));
        }
    }

    void add(FlowControl session) {
        throttled.add(session);
    }

    /** A send that waits for room waits on the heap, where many large ones would end the broker. */
    boolean haveHeapToHoldBack(int size) {
        if (size <= SMALL_SEND_BYTES) {
            return true;
        }
        long held = throttled.stream().mapToLong(FlowControl::heldBackBytes).sum();
        return held < size || size <= maxHeldBackBytes - held;
    }
}
