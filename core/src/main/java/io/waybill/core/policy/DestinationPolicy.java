package io.waybill.core.policy;

import io.waybill.core.message.Destination;

/**
 * The settings of one queue or topic. On a topic, the limits hold for each subscription.
 *
 * @param deadLetter the queue for persistent messages that expire or cannot be consumed
 * @param memoryLimitBytes how much of non-persistent messages it may hold
 * @param diskLimitBytes how much of persistent messages it may hold
 */
public record DestinationPolicy(Destination deadLetter, long memoryLimitBytes, long diskLimitBytes, Overflow overflow) {

    public static final long UNLIMITED = Long.MAX_VALUE;

    public static final DestinationPolicy DEFAULT =
            new DestinationPolicy(Destination.queue("ActiveMQ.DLQ"), UNLIMITED, UNLIMITED, Overflow.BLOCK);
}
