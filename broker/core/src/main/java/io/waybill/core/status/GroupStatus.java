package io.waybill.core.status;

import io.waybill.core.message.MessageId;
import org.jspecify.annotations.Nullable;

/**
 * A group that has messages. {@code head} is its oldest, which the attempts and whereabouts are about.
 */
public record GroupStatus(
        String name,
        long waiting,
        int inFlight,
        @Nullable String holder,
        MessageId head,
        int attempts,
        long nextAttemptMs,
        boolean parked,
        MessageLocation location) {}
