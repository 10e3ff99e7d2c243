package io.waybill.core.policy;

/**
 * How much the engine keeps on the heap for each purpose, and how much long work it does at a time.
 *
 * @param groups how many groups keep their consumer while they have nothing unsettled
 * @param entryBytes for finding the entries of all backlogs and transactions
 * @param deliveryBytes for the messages that consumers hold
 * @param selectorBytes for what selectors have found, and for indexes of correlation ids
 * @param workPerSlice in units of about a quarter of a microsecond
 */
public record Budgets(int groups, long entryBytes, long deliveryBytes, long selectorBytes, int workPerSlice) {

    private static final int MAX_GROUPS = 250_000;
    private static final int HEAP_BYTES_PER_GROUP = 4096;
    private static final int WORK_PER_SLICE = 1536;

    public static Budgets forHeap(long heapBytes) {
        int groups = (int) Math.min(MAX_GROUPS, heapBytes / HEAP_BYTES_PER_GROUP);
        return new Budgets(groups, heapBytes / 5, heapBytes / 8, heapBytes / 16, WORK_PER_SLICE);
    }
}
