package io.waybill.core.engine.queue;

/** Counts the groups that all backlogs have on the heap, and says what a group must give up when they are many. */
final class GroupBudget {

    /** What each subscriber may keep until the heap has twice the limit. */
    private static final int ALWAYS_KEPT = 1024;

    private static final int GROUP_BYTES = 128;

    int onHeap;
    int idle;

    private final int limit;

    GroupBudget(int limit) {
        this.limit = limit;
    }

    long heapBytes() {
        return (long) GROUP_BYTES * onHeap;
    }

    /** Whether a group that has no owner stays on the heap. */
    boolean keepsUnowned() {
        return onHeap - idle <= limit / 4;
    }

    /** Whether a subscriber with this many idle groups keeps the oldest. */
    boolean keepsIdle(int ofItsOwner) {
        return (idle <= limit || ofItsOwner <= ALWAYS_KEPT) && onHeap <= 2 * limit;
    }

    /** Whether a group with waiting entries keeps its owner while it has nothing unsettled. */
    boolean keepsOwners() {
        return onHeap - idle <= limit;
    }
}
