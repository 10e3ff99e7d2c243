package io.waybill.core.policy;

import io.waybill.core.message.Destination;

/**
 * What the broker decides for a destination's consumers.
 *
 * @param prefetch takes the place of a client's default, unless it is {@link #CLIENTS_OWN}
 * @param durablePrefetch the same for a durable subscriber
 * @param exclusive whether every consumer of a queue is exclusive, as if it had asked for that
 * @param removeOfflineAfterMs how long a durable subscription may go without a subscriber
 */
public record ConsumerPolicy(
        int prefetch,
        int durablePrefetch,
        boolean exclusive,
        DispatchStart start,
        AckWatch ackWatch,
        long removeOfflineAfterMs) {
    public static final int CLIENTS_OWN = -1;

    // The defaults of ActiveMQ's clients.
    public static final int QUEUE_PREFETCH = 1000;
    public static final int TOPIC_PREFETCH = Short.MAX_VALUE;
    public static final int DURABLE_PREFETCH = 100;

    public static final ConsumerPolicy DEFAULT = new ConsumerPolicy(
            CLIENTS_OWN,
            CLIENTS_OWN,
            false,
            DispatchStart.AT_ONCE,
            AckWatch.OLDEST_MESSAGE,
            DestinationPolicy.UNLIMITED);

    /** A queue's first consumer gets nothing until there are that many consumers, or that time has passed. */
    public record DispatchStart(int consumers, long delayMs) {
        public static final DispatchStart AT_ONCE = new DispatchStart(1, 0);
    }

    /** What the ack-timeout measures. */
    public enum AckWatch {
        /** How long one message has been a consumer's oldest. */
        OLDEST_MESSAGE,
        /** How long a consumer has held messages and acknowledged none. */
        ANY_MESSAGE,
        /** How long a consumer's prefetch has been full. */
        FULL_PREFETCH
    }

    /** No protocol tells whether a prefetch was chosen, so one that equals the default counts as not chosen. */
    public int prefetchFor(Destination destination, boolean durable, int asked) {
        // A durable subscriber that acknowledges automatically asks for more, and older clients have one less for
        // topics.
        boolean isDefault = durable
                ? asked == DURABLE_PREFETCH || asked == QUEUE_PREFETCH
                : destination.isTopic()
                        ? asked == TOPIC_PREFETCH || asked == TOPIC_PREFETCH - 1
                        : asked == QUEUE_PREFETCH;
        int set = durable ? durablePrefetch : prefetch;
        return isDefault && set != CLIENTS_OWN ? set : asked;
    }
}
