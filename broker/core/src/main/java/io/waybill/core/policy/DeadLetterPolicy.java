package io.waybill.core.policy;

import io.waybill.core.message.Destination;

/**
 * What becomes of a message that expires or cannot be consumed.
 *
 * @param discardsAll whether it is dropped instead of dead-lettered, unless an operator asks
 * @param keepsExpired whether a message that expires is dead-lettered
 * @param keepsNonPersistent whether a non-persistent message is dead-lettered
 * @param expiresAfterMs how long a dead letter is kept, or {@link DestinationPolicy#UNLIMITED}
 */
public record DeadLetterPolicy(
        Destination queue, boolean discardsAll, boolean keepsExpired, boolean keepsNonPersistent, long expiresAfterMs) {

    public static final DeadLetterPolicy DEFAULT = new DeadLetterPolicy(Destination.queue("ActiveMQ.DLQ"));

    /** With ActiveMQ Classic's defaults. */
    public DeadLetterPolicy(Destination queue) {
        this(queue, false, true, false, DestinationPolicy.UNLIMITED);
    }
}
