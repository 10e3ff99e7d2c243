package io.waybill.core.status;

import io.waybill.core.message.Destination;
import org.jspecify.annotations.Nullable;

/**
 * A queue's consumer, or a subscription to a topic, with its traffic since it or the broker started.
 *
 * @param connectionId null, like the consumer's id, while a durable subscription has no consumer
 * @param pending what waits for it alone, which on a queue is nothing
 */
public record SubscriberFigures(
        Destination destination,
        String clientId,
        @Nullable String durableName,
        @Nullable String connectionId,
        @Nullable String consumerId,
        @Nullable String selector,
        int prefetch,
        boolean exclusive,
        boolean retroactive,
        long pending,
        int held,
        long enqueued,
        long dispatched,
        long dequeued) {

    public boolean isActive() {
        return consumerId != null;
    }
}
