package io.waybill.bench.check;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Checks that one queue or subscription delivers each message once, in its group's order.
 *
 * <p>Thread-safe. A message that arrives in order costs one compare-and-set; only faults lock or allocate.
 */
public final class SequenceCheck {
    /** A jump this far ahead is taken for a damaged message, so that it cannot exhaust the heap. */
    private static final int MAX_GAP = 10_000_000;

    private final GroupPlan plan;
    private final AtomicIntegerArray expectedByGroup;
    /** Sequences that a later message overtook and that have not come since. At most one entry a group. */
    private final Map<Integer, BitSet> missingByGroup = new HashMap<>();

    private long duplicated;
    private long reordered;
    private long foreign;

    public SequenceCheck(GroupPlan plan) {
        this.plan = plan;
        this.expectedByGroup = new AtomicIntegerArray(plan.groups());
    }

    /** Records a delivery, and returns whether it is the first of that message. */
    public boolean delivered(int group, int sequence) {
        if (group < 0 || group >= plan.groups() || sequence < 0) {
            deliveredForeign();
            return false;
        }
        return expectedByGroup.compareAndSet(group, sequence, sequence + 1) || deliveredOutOfTurn(group, sequence);
    }

    /** Records a delivery that no producer of this run can have sent. */
    public synchronized void deliveredForeign() {
        foreign++;
    }

    private synchronized boolean deliveredOutOfTurn(int group, int sequence) {
        if (sequence - expectedByGroup.get(group) > MAX_GAP) {
            foreign++;
            return false;
        }
        int expected = expectedByGroup.getAndAccumulate(group, sequence + 1, Math::max);
        BitSet missing = missingByGroup.computeIfAbsent(group, unused -> new BitSet());
        if (sequence >= expected) {
            missing.set(expected, sequence);
            return true;
        }
        if (missing.get(sequence)) {
            missing.clear(sequence);
            reordered++;
            return true;
        }
        duplicated++;
        return false;
    }

    /** Compares what arrived with what was sent. Call it once deliveries have ended. */
    public synchronized DeliveryFaults faults(long[] sentByProducer) {
        BitSet none = new BitSet();
        long lost = 0;
        long neverSent = foreign;
        for (int group = 0; group < plan.groups(); group++) {
            int sent = plan.sentTo(group, sentByProducer);
            int reached = expectedByGroup.get(group);
            BitSet missing = missingByGroup.getOrDefault(group, none);
            int missingAmongSent = missing.get(0, sent).cardinality();
            lost += missingAmongSent + Math.max(0, sent - reached);
            neverSent += Math.max(0, reached - sent) - (missing.cardinality() - missingAmongSent);
        }
        return new DeliveryFaults(lost, duplicated, reordered, neverSent);
    }
}
