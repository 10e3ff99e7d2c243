package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;

/** Finds or makes the backlog that a consumer asks for, and ends durable subscriptions. */
final class Subscriptions {

    private final Engine engine;

    Subscriptions(Engine engine) {
        this.engine = engine;
    }

    Dispatcher open(Client client, Subscription request) throws Refusal {
        Destination destination = request.destination();
        Addresses.checkSubscribable(destination);
        if (request.selector() != null && !request.selector().isBlank()) {
            throw Addresses.unsupported("Selectors", destination);
        }
        if (request.browser()) {
            throw Addresses.unsupported("Browsers", destination);
        }
        if (!destination.isTopic()) {
            return engine.dispatchers.queue(destination, client.actor);
        }
        String clientId = client.info.clientId();
        String name = request.durableName();
        BacklogDefinition wanted = new BacklogDefinition(destination, clientId, name, null, request.noLocal());
        Backlog existing = name == null ? null : engine.state.backlogs().durableSubscription(clientId, name);
        if (existing != null) {
            Dispatcher dispatcher = unused(existing);
            if (existing.definition().equals(wanted)) {
                return dispatcher;
            }
            engine.dispatchers.delete(dispatcher, client.actor, Reason.UNSUBSCRIBED);
        }
        return engine.dispatchers.create(wanted, client.actor);
    }

    void remove(Client client, String name) throws Refusal {
        String clientId = client.info.clientId();
        Backlog existing = engine.state.backlogs().durableSubscription(clientId, name);
        if (existing == null) {
            throw new Refusal(
                    Refusal.Kind.INVALID_DESTINATION,
                    "No durable subscription exists for clientID: " + clientId + " and subscriptionName: " + name);
        }
        engine.dispatchers.delete(unused(existing), client.actor, Reason.UNSUBSCRIBED);
    }

    private Dispatcher unused(Backlog subscription) throws Refusal {
        Dispatcher dispatcher = engine.dispatchers.of(subscription);
        if (dispatcher.hasSubscribers() || dispatcher.hasUnsettled()) {
            BacklogDefinition definition = subscription.definition();
            throw new Refusal(
                    Refusal.Kind.NOT_ALLOWED,
                    "Durable consumer is in use for client: " + definition.clientId() + " and subscriptionName: "
                            + definition.name());
        }
        return dispatcher;
    }
}
