package io.waybill.core.engine.api;

import io.waybill.core.message.Destination;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer asks for.
 *
 * @param consumerId the protocol's own name for it, for the log
 * @param durableName names a durable subscription to a topic, together with the client id
 * @param selector null or blank for none
 * @param prefetch how many messages it may hold that its application has not taken; with 0 it pulls
 * @param retroactive whether a new topic subscription starts with the history that the topic retains
 * @param priority a consumer with room is preferred to those with a lower number
 * @param demand null for an application
 * @param sharing null if no other consumer may use its topic subscription
 */
public record Subscription(
        String consumerId,
        Destination destination,
        @Nullable String durableName,
        @Nullable String selector,
        int prefetch,
        int priority,
        boolean exclusive,
        boolean noLocal,

        boolean retroactive,
        @Nullable Demand demand,
        @Nullable Sharing sharing) {

    public Subscription(
            String consumerId,
            Destination destination,
            @Nullable String durableName,
            @Nullable String selector,
            int prefetch,
            int priority,
            boolean exclusive,
            boolean noLocal,
            boolean retroactive) {
        this(
                consumerId,
                destination,
                durableName,
                selector,
                prefetch,
                priority,
                exclusive,
                noLocal,
                retroactive,
                null,
                null);
    }

    public Subscription withDemand(Demand forBroker) {
        return new Subscription(
                consumerId,
                destination,
                durableName,
                selector,
                prefetch,
                priority,
                exclusive,
                noLocal,
                retroactive,
                forBroker,
                sharing);
    }

    public Subscription withSharing(Sharing shared) {
        return new Subscription(
                consumerId,
                destination,
                shared.durable() ? shared.name() : null,
                selector,
                prefetch,
                priority,
                exclusive,
                noLocal,
                retroactive,
                demand,
                shared);
    }

    /** The client id that its topic subscription belongs to, when this client asks for it. */
    public String owner(ClientInfo client) {
        return Sharing.owner(client, sharing != null && sharing.global());
    }

    /** Whether its topic subscription can have messages that were published before it joined. */
    public boolean outlivesConsumer() {
        return durableName != null || sharing != null;
    }
}
