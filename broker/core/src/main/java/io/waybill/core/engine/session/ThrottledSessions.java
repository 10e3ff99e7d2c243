package io.waybill.core.engine.session;

import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.engine.runtime.Journal;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The sessions that flow control holds back, and what they share. */
public final class ThrottledSessions {

    /** So that thousands of blocked producers do not lengthen every turn. */
    private static final int SESSIONS_PER_STEP = 16;

    /** They are all looked at this often, even if no record has been written. */
    private static final long SWEEP_MS = 100;

    private static final long OVERFLOW_BYTES_IN_FIRST_SECOND = 8 << 20;

    final BlockedSendBudget budget;

    private final EngineRuntime runtime;
    private final Journal journal;
    private final Set<FlowControl> throttled = new LinkedHashSet<>();
    private OverflowAllowance overflow = new OverflowAllowance(OVERFLOW_BYTES_IN_FIRST_SECOND, 0);
    private int overflowing;
    private int unvisited;
    private long sweptSequence;
    private long sweptAtMs;
    private boolean logWasBehind;
    private boolean wakeIsSet;

    public ThrottledSessions(EngineRuntime runtime, long heapBytes) {
        this.runtime = runtime;
        this.journal = runtime.journal();
        this.budget = new BlockedSendBudget(heapBytes, runtime.heap());
    }

    public Collection<FlowControl> all() {
        return throttled;
    }

    /** Looks at the next few sessions. Whoever is first gets the room that there is, so they take turns at that. */
    public void regulate() {
        if (throttled.isEmpty()) {
            return;
        }
        long before = journal.lastSequence();
        long nowMs = runtime.clock().elapsedMs();
        if (before != sweptSequence || logWasBehind != journal.isBehind() || nowMs - sweptAtMs >= SWEEP_MS) {
            unvisited = throttled.size();
            sweptSequence = before;
            sweptAtMs = nowMs;
            logWasBehind = journal.isBehind();
        }
        boolean all = throttled.size() <= SESSIONS_PER_STEP;
        List<FlowControl> step = throttled.stream().limit(SESSIONS_PER_STEP).toList();
        for (FlowControl session : step) {
            if (!session.regulate()) {
                throttled.remove(session);
            }
        }
        boolean progressed = journal.lastSequence() != before;
        for (FlowControl session : all ? step.subList(0, progressed ? 1 : 0) : step) {
            if (throttled.remove(session)) {
                throttled.add(session);
            }
        }
        unvisited = Math.max(0, unvisited - step.size());
        if ((unvisited > 0 || progressed) && !throttled.isEmpty() && !wakeIsSet) {
            wakeIsSet = true;
            runtime.timers().after(progressed ? 0 : 1, () -> wakeIsSet = false);
        }
    }

    void add(FlowControl session) {
        throttled.add(session);
    }

    /** The allowance of all connections together. It starts afresh when the first of them needs it. */
    OverflowAllowance joinOverflow() {
        if (overflowing++ == 0) {
            overflow = new OverflowAllowance(
                    OVERFLOW_BYTES_IN_FIRST_SECOND, runtime.clock().elapsedMs());
        }
        return overflow;
    }

    void leaveOverflow() {
        overflowing--;
    }
}
