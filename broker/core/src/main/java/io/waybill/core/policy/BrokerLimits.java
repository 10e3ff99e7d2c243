package io.waybill.core.policy;

/**
 * Limits that all destinations share.
 *
 * @param memoryBytes heap for non-persistent messages; past it their bodies wait on disk instead
 * @param diskBytes how much of messages on disk all destinations together may hold; past it each one's
 *     {@link Overflow} applies
 * @param backlogs how many queues, subscriptions and topics' histories there may be before clients can make no more of
 *     those that outlive their connection
 * @param heapBytes the broker's heap, of which each budget takes a fixed part
 */
public record BrokerLimits(long memoryBytes, long diskBytes, int backlogs, long heapBytes) {

    public BrokerLimits(long memoryBytes, long diskBytes) {
        this(memoryBytes, diskBytes, Integer.MAX_VALUE, Long.MAX_VALUE);
    }
}
