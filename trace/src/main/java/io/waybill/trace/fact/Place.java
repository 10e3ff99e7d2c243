package io.waybill.trace.fact;

import io.waybill.core.message.Destination;
import io.waybill.core.record.BacklogDefinition;
import org.jspecify.annotations.Nullable;

/** A backlog, which may be long gone. */
public record Place(int id, BacklogDefinition definition) {

    public Destination destination() {
        return definition.destination();
    }

    /** Null for a queue, and for what a topic retains. */
    public @Nullable String subscription() {
        return definition.name() == null ? definition.clientId() : definition.clientId() + ":" + definition.name();
    }

    @Override
    public String toString() {
        return subscription() == null
                ? destination().toString()
                : "subscription " + subscription() + " to " + destination();
    }
}
