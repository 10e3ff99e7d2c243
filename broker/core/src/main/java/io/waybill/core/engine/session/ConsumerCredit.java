package io.waybill.core.engine.session;

import io.waybill.core.engine.runtime.HeapBudget;
import io.waybill.core.engine.runtime.Outbox;
import io.waybill.core.record.Attempts;
import io.waybill.core.state.Entry;

/** Whether one subscriber can take another message: its prefetch, pull or link credit, its socket, and suspects that go alone. */
public final class ConsumerCredit {

    /** Nothing more is dispatched to a subscriber that has this many unsettled, whatever its prefetch. */
    static final int MAX_HELD = 500_000;

    /** What one takes of the heap, with its entry and its id. */
    private static final int DELIVERY_BYTES = 320;

    /** What keeps it from taking another message. */
    public enum Obstacle {
        NONE,
        NOT_PULLING,
        NO_CREDIT,
        FULL,
        SLOW_START,
        HEAP_SPENT,
        BUSY,
        SOCKET_BEHIND,
        ISOLATING
    }

    private final Outbox outbox;
    private final RequestQueue requests;
    private final Pull pull;
    private final HeapBudget.Share heap;
    private final PoisonMessageDetector suspects;
    private final SlowStart slowStart;
    private final boolean isolatesSuspects;
    private int prefetch;
    private int held;
    private int usingPrefetch;

    /** Whether its client grants link credit, which settling does not give back. */
    private boolean granted;

    /** Whether a drain has ended since its last grant. */
    private boolean drained;

    private long deliveryLimit;
    private long deliveries;

    ConsumerCredit(
            int prefetch,
            Outbox outbox,
            RequestQueue requests,
            Pull pull,
            HeapBudget.Share heap,
            PoisonMessageDetector suspects,
            SlowStart slowStart,
            boolean isolatesSuspects) {
        this.prefetch = prefetch;
        this.outbox = outbox;
        this.requests = requests;
        this.pull = pull;
        this.heap = heap;
        this.suspects = suspects;
        this.slowStart = slowStart;
        this.isolatesSuspects = isolatesSuspects;
    }

    /** Whether it can take an entry with this history now. If a timer or a socket is in the way, that will wake it. */
    boolean accepts(Attempts next) {
        Obstacle obstacle = obstacle(next);
        if (obstacle == Obstacle.ISOLATING) {
            suspects.heldUp(next);
        }
        return obstacle == Obstacle.NONE;
    }

    boolean lacksHeap() {
        return unusedPrefetch() > 0 && !heap.mayGrow();
    }

    boolean hasRoom() {
        Obstacle obstacle = obstacle(Attempts.NONE);
        return obstacle == Obstacle.NONE || obstacle == Obstacle.ISOLATING;
    }

    public Obstacle obstacle(Attempts next) {
        if (held >= MAX_HELD) {
            return Obstacle.FULL;
        }
        if (!pull.isPending() && unusedPrefetch() == 0) {
            return granted ? Obstacle.NO_CREDIT : prefetch == 0 ? Obstacle.NOT_PULLING : Obstacle.FULL;
        }
        if (slowStart.holdsBack(freed(), usingPrefetch) && !pull.isPending() && !pull.isDraining()) {
            return Obstacle.SLOW_START;
        }
        if (!heap.mayGrow()) {
            return Obstacle.HEAP_SPENT;
        }
        if (requests.isUnderWay()) {
            // What it is giving back must not be overtaken.
            return Obstacle.BUSY;
        }
        if (!outbox.hasWindow()) {
            return Obstacle.SOCKET_BEHIND;
        }
        return !isolatesSuspects || suspects.admits(next, held) ? Obstacle.NONE : Obstacle.ISOLATING;
    }

    void took(Entry entry) {
        held++;
        usingPrefetch++;
        deliveries++;
        heap.add(DELIVERY_BYTES);
        suspects.took(entry.attempts());
        outbox.reserveWindow(entry.size());
        pull.served();
    }

    void limitDeliveries(long total) {
        granted = true;
        drained = false;
        deliveryLimit = total;
    }

    /** A drain has ended, and takes what credit is left with it. */
    void spendRest() {
        drained = true;
        deliveryLimit = Math.min(deliveryLimit, deliveries);
    }

    /** One that it took was never sent. */
    void refund() {
        deliveries--;
        if (drained) {
            spendRest();
        }
    }

    boolean pulls() {
        return prefetch == 0 && !granted;
    }

    /** One that it holds has left the client's buffer. */
    void freePrefetch() {
        usingPrefetch--;
    }

    /** How many have left the client's buffer so far. */
    long freed() {
        return deliveries - usingPrefetch;
    }

    /** Its subscriber is ending, and its application has seen so many of those that it holds. */
    void ending(int seen) {
        slowStart.end(Math.max(freed(), seen), held - seen);
    }

    /** One that it holds keeps long names on the heap. */
    void keeps(int nameBytes) {
        heap.add(nameBytes);
    }

    void released(Entry entry, int nameBytes) {
        heap.add(-(long) (DELIVERY_BYTES + nameBytes));
        held--;
        suspects.released(entry.attempts());
    }

    public int held() {
        return held;
    }

    /** With link credit, how many it would hold if that were used up. */
    public int prefetch() {
        return granted ? (int) Math.min(Integer.MAX_VALUE, (long) usingPrefetch + unusedPrefetch()) : prefetch;
    }

    void setPrefetch(int newPrefetch) {
        prefetch = newPrefetch;
    }

    int unusedPrefetch() {
        return (int) Math.max(
                0, granted ? Math.min(deliveryLimit - deliveries, Integer.MAX_VALUE) : prefetch - usingPrefetch);
    }
}
