package io.waybill.core.record;

import io.waybill.core.message.Destination;
import org.jspecify.annotations.Nullable;

/**
 * What a backlog is: a queue, one subscription to a topic, or a topic's history.
 *
 * @param clientId who owns the subscription; null for a queue or a history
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

    public static BacklogDefinition history(Destination topic) {
        return new BacklogDefinition(topic, null, null, null, false);
    }

    public boolean isHistory() {
        return destination.isTopic() && clientId == null;
    }

    /** Whether it outlives its consumer and the broker's process. */
    public boolean isDurable() {
        return !destination.isTemporary() && (clientId == null || name != null);
    }

    @Override
    public String toString() {
        return name == null ? destination.toString() : "subscription " + clientId + ":" + name + " to " + destination;
    }
}
