package io.waybill.core.policy;

import org.jspecify.annotations.Nullable;

/**
 * What follows when a delivery is not acknowledged.
 *
 * @param retry null to dead-letter a message as soon as its consumer gives up on it
 * @param ackTimeoutMs how long a consumer may sit on its oldest message, or {@link DestinationPolicy#UNLIMITED}
 * @param atMostOnce whether a message that may have been seen is dropped rather than delivered again
 */
public record FailurePolicy(
        @Nullable RetryPolicy retry, long ackTimeoutMs, boolean atMostOnce, DeadLetterPolicy deadLetters) {

    public static final FailurePolicy DEFAULT =
            new FailurePolicy(null, DestinationPolicy.UNLIMITED, false, DeadLetterPolicy.DEFAULT);
}
