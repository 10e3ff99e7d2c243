package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.port.Selectors;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import org.jspecify.annotations.Nullable;

/** Finds or makes the backlog that a consumer asks for, and ends durable subscriptions. */
final class Subscriptions {

    private final Engine engine;

    Subscriptions(Engine engine) {
        this.engine = engine;
    }

    /** The request's selector must be known to compile. */
    Dispatcher open(Client client, Subscription request, boolean selective) throws Refusal {
        Destination destination = request.destination();
        Addresses.checkSubscribable(destination);
        engine.temporaries.checkOwned(destination, client);
        if (!destination.isTopic()) {
            return engine.dispatchers.queue(destination, client.actor);
        }
        String clientId = client.info.clientId();
        String name = request.durableName();
        if (name != null && destination.isTemporary()) {
            throw new Refusal(Refusal.Kind.INVALID_DESTINATION, "A temporary topic cannot have a durable subscription");
        }
        BacklogDefinition wanted = new BacklogDefinition(
                destination, clientId, name, selective ? request.selector() : null, request.noLocal());
        Backlog existing = name == null ? null : engine.state.backlogs().durableSubscription(clientId, name);
        if (existing != null) {
            Dispatcher dispatcher = unused(existing);
            if (isSame(existing.definition(), wanted)) {
                return dispatcher;
            }
            engine.dispatchers.delete(dispatcher, client.actor, Reason.UNSUBSCRIBED);
        }
        Dispatcher created = engine.dispatchers.create(wanted, client.actor);
        if (request.retroactive()) {
            engine.histories.replay(created, client.actor);
        }
        return created;
    }

    /** Coming back over another protocol is no change, and must not discard the backlog. */
    private static boolean isSame(BacklogDefinition existing, BacklogDefinition wanted) {
        return existing.destination().equals(wanted.destination())
                && existing.noLocal() == wanted.noLocal()
                && expression(existing.selector()).equals(expression(wanted.selector()));
    }

    private static String expression(@Nullable String selector) {
        return selector == null ? "" : selector.replace(Selectors.CONVERT_STRINGS, "");
    }

    void remove(String clientId, String name, long actor) throws Refusal {
        Backlog existing = engine.state.backlogs().durableSubscription(clientId, name);
        if (existing == null) {
            throw new Refusal(
                    Refusal.Kind.INVALID_DESTINATION,
                    "No durable subscription exists for clientID: " + clientId + " and subscriptionName: " + name);
        }
        engine.dispatchers.delete(unused(existing), actor, Reason.UNSUBSCRIBED);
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
