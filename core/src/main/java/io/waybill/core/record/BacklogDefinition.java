package io.waybill.core.record;

import io.waybill.core.message.Destination;
import org.jspecify.annotations.Nullable;

/**
 * What a backlog is: a queue, or one subscription to a topic.
 *
 * @param clientId who owns the subscription; null for a queue
 * @param name a durable subscription's name; null otherwise
 * @param noLocal whether the subscription leaves out what its owner publishes
 */
public record BacklogDefinition(
        Destination destination,
        @Nullable String clientId,
        @Nullable String name,
        @Nullable String selector,
        boolean noLocal) {

    public static BacklogDefinition queue(Destination queue) {
        return new BacklogDefinition(queue, null, null, null, false);
    }

    /** Whether it outlives its consumer and the broker's process. */
    public boolean isDurable() {
        return !destination.isTemporary() && (!destination.isTopic() || name != null);
    }

    @Override
    public String toString() {
        return name == null ? destination.toString() : "subscription " + clientId + ":" + name + " to " + destination;
    }
}
