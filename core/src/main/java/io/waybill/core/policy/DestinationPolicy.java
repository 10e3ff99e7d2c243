package io.waybill.core.policy;

import io.waybill.core.message.Destination;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one queue or topic. On a topic, all but the retention hold for each subscription.
 *
 * @param memoryLimitBytes how much of non-persistent messages it may hold
 * @param diskLimitBytes how much of persistent messages it may hold
 * @param rebalance whether sticky groups move to consumers that have fewer than their share
 * @param retry null to dead-letter a message as soon as its consumer gives up on it
 * @param ackTimeoutMs how long a consumer may sit on its oldest message, or {@link #UNLIMITED}
 * @param atMostOnce whether a message that may have been seen is dropped rather than delivered again
 * @param stallAfterMs how long one message may stay the oldest before that is reported
 * @param prioritized whether a message's priority chooses between groups, and among messages without one
 * @param removeIdleAfterMs how long it may be empty and unused before it is deleted, or {@link #UNLIMITED}
 * @param pendingLimit how many messages may wait for a subscriber that is not durable before the oldest is dropped
 * @param mediation names what sees each message before the consumers do
 * @param forward the destinations that its messages pass through, the last of which keeps them
 * @param home the broker that the queue lives on, or null for this one
 * @param replayDelayMs how long a message from another broker waits without a consumer before it may go back, or {@link #UNLIMITED}
 */
public record DestinationPolicy(
        DeadLetterPolicy deadLetters,
        long memoryLimitBytes,
        long diskLimitBytes,
        Overflow overflow,
        Ordering ordering,
        boolean rebalance,
        @Nullable RetryPolicy retry,
        long ackTimeoutMs,
        boolean atMostOnce,
        @Nullable Retention retention,
        long stallAfterMs,
        boolean prioritized,
        long removeIdleAfterMs,
        long pendingLimit,
        @Nullable String mediation,
        List<Destination> forward,
        @Nullable String home,
        long replayDelayMs) {

    public static final long UNLIMITED = Long.MAX_VALUE;

    private static final long DEFAULT_STALL_AFTER_MS = 30_000;

    public static final DestinationPolicy DEFAULT =
            new DestinationPolicy(Destination.queue("ActiveMQ.DLQ"), UNLIMITED, UNLIMITED, Overflow.BLOCK);

    /** With ActiveMQ Classic's way of delivering. */
    public DestinationPolicy(Destination deadLetter, long memoryLimitBytes, long diskLimitBytes, Overflow overflow) {
        this(
                deadLetter,
                memoryLimitBytes,
                diskLimitBytes,
                overflow,
                Ordering.STICKY,
                false,
                null,
                UNLIMITED,
                false,
                null,
                DEFAULT_STALL_AFTER_MS);
    }

    /** For a destination that keeps what is sent to it, in order of arrival. */
    public DestinationPolicy(
            Destination deadLetter,
            long memoryLimitBytes,
            long diskLimitBytes,
            Overflow overflow,
            Ordering ordering,
            boolean rebalance,
            @Nullable RetryPolicy retry,
            long ackTimeoutMs,
            boolean atMostOnce,
            @Nullable Retention retention,
            long stallAfterMs) {
        this(
                new DeadLetterPolicy(deadLetter),
                memoryLimitBytes,
                diskLimitBytes,
                overflow,
                ordering,
                rebalance,
                retry,
                ackTimeoutMs,
                atMostOnce,
                retention,
                stallAfterMs,
                false,
                UNLIMITED,
                UNLIMITED,
                null,
                List.of(),
                null,
                0);
    }

    public Destination deadLetter() {
        return deadLetters.queue();
    }
}
