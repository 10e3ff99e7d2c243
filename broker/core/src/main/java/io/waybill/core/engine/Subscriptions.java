package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.port.Selectors;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds or makes the backlogs that a consumer asks for, and ends durable subscriptions. */
final class Subscriptions {

    /**
     * What a consumer is to read.
     *
     * @param byPattern which further queues, present and future; null for none
     * @param created a topic subscription that did not exist before
     */
    record Opened(
            List<Dispatcher> named,
            @Nullable Predicate<Dispatcher> byPattern,
            @Nullable Dispatcher created) {}

    private final Engine engine;

    Subscriptions(Engine engine) {
        this.engine = engine;
    }

    /** The request's selector must be known to compile. All its topics share one backlog. */
    Opened open(Client client, Subscription request, boolean selective) throws Refusal {
        List<Destination> parts = Addresses.parts(request.destination());
        boolean bridge = request.demand() != null;
        for (Destination part : parts) {
            check(client, part, bridge, request.durableName() != null);
        }
        List<Dispatcher> named = new ArrayList<>();
        Dispatcher created = null;
        List<Destination> topics = parts.stream().filter(Destination::isTopic).toList();
        if (!topics.isEmpty()) {
            var wanted = new BacklogDefinition(
                    joined(topics),
                    client.info.clientId(),
                    request.durableName(),
                    selective ? request.selector() : null,
                    request.noLocal());
            if (wanted.name() != null && find(wanted) == null) {
                engine.catalog.checkRoomFor(wanted);
            }
            Dispatcher existing = resume(wanted, client);
            created = existing == null ? create(wanted, client.actor) : null;
            named.add(Objects.requireNonNullElse(existing, created));
        }
        List<Destination> queues =
                parts.stream().filter(part -> !part.isTopic()).toList();
        return new Opened(namedQueues(client, queues, named), byPattern(client, queues, named), created);
    }

    /** Refuses a request that {@link #open} would answer by deleting a durable subscription and its messages. */
    void checkReplacesNothing(Client client, Subscription request) throws Refusal {
        var wanted = new BacklogDefinition(
                request.destination(),
                client.info.clientId(),
                request.durableName(),
                request.selector(),
                request.noLocal());
        Backlog existing = find(wanted);
        if (existing == null || isSame(existing.definition(), wanted)) {
            return;
        }
        Access.checkMayRead(client, request.destination());
        Access.checkMayEnd(client, existing.definition());
        String selector = expression(existing.definition().selector());
        throw new Refusal(
                Refusal.Kind.NOT_ALLOWED,
                "The " + existing.definition() + " exists with "
                        + (selector.isEmpty() ? "no selector" : "the selector " + selector)
                        + ". Ask for it as it is, use another name, or delete it first");
    }

    /** The queues that a browser is to read. */
    List<Dispatcher> browsed(Client client, Destination destination) throws Refusal {
        List<Destination> queues = Addresses.parts(destination);
        for (Destination queue : queues) {
            if (queue.isTopic()) {
                throw new Refusal(Refusal.Kind.INVALID_DESTINATION, "Only a queue can be browsed: " + queue);
            }
            check(client, queue, false, false);
        }
        List<Dispatcher> browsed = namedQueues(client, queues, new ArrayList<>());
        Predicate<Dispatcher> byPattern = byPattern(client, queues, browsed);
        if (byPattern != null) {
            engine.wildcards.queues().filter(byPattern).forEach(browsed::add);
        }
        return browsed;
    }

    /** A pattern is refused only if what it cannot read would pile up for it while it is away. */
    private void check(Client client, Destination part, boolean bridge, boolean durable) throws Refusal {
        if (!bridge || SystemQueues.homeOf(part) == null) {
            Addresses.checkNotReserved(part);
        }
        if (bridge) {
            engine.temporaries.checkExists(part);
        } else {
            engine.temporaries.checkOwned(part, client);
        }
        if (durable && part.isTopic() && part.isTemporary()) {
            throw new Refusal(Refusal.Kind.INVALID_DESTINATION, "A temporary topic cannot have a durable subscription");
        }
        if (!part.hasWildcard() || durable || engine.routes.collectsVirtualTopics(part)) {
            Access.checkMayRead(client, part);
        }
        if (!part.hasWildcard() || engine.routes.collectsVirtualTopics(part)) {
            Access.checkMayUse(client, part);
            if (!part.isTopic()) {
                engine.catalog.checkRoomToUse(part);
            }
        }
    }

    private List<Dispatcher> namedQueues(Client client, List<Destination> queues, List<Dispatcher> into) {
        for (Destination queue : queues) {
            if (!queue.hasWildcard() || engine.routes.collectsVirtualTopics(queue)) {
                into.add(engine.dispatchers.queue(queue, client.actor));
            }
        }
        return into;
    }

    /** Only a pattern that names system queues reaches them. */
    private static @Nullable Predicate<Dispatcher> byPattern(
            Client client, List<Destination> queues, List<Dispatcher> named) {
        List<Destination> patterns =
                queues.stream().filter(Destination::hasWildcard).toList();
        if (patterns.isEmpty()) {
            return null;
        }
        Reach ordinary = new Reach(patterns);
        Reach system =
                new Reach(patterns.stream().filter(SystemQueues::includes).toList());
        Set<Dispatcher> already = Set.copyOf(named);
        return queue -> (SystemQueues.includes(queue.destination()) ? system : ordinary).includes(queue.destination())
                && !already.contains(queue)
                && Access.mayRead(client, queue.destination());
    }

    private static Destination joined(List<Destination> topics) {
        return topics.size() == 1
                ? topics.get(0)
                : Destination.topic(topics.stream()
                        .map(topic -> topic.isTemporary() ? topic.toString() : topic.name())
                        .collect(Collectors.joining(",")));
    }

    /** The durable subscription of that name, unless it has changed, which deletes it. */
    private @Nullable Dispatcher resume(BacklogDefinition wanted, Client client) throws Refusal {
        Backlog existing = find(wanted);
        if (existing == null) {
            return null;
        }
        Dispatcher dispatcher = engine.dispatchers.of(existing);
        if (isSame(existing.definition(), wanted) && !dispatcher.hasSubscribers()) {
            return dispatcher;
        }
        remove(client.info.clientId(), Objects.requireNonNull(wanted.name()), client.actor, client);
        return null;
    }

    private Dispatcher create(BacklogDefinition wanted, long actor) {
        wanted.destination().parts().forEach(topic -> engine.catalog.topic(topic, actor));
        return engine.dispatchers.create(wanted, actor);
    }

    /** A queue or a durable subscription, made if it is missing. One that exists with other terms is refused. */
    Dispatcher provide(BacklogDefinition wanted, long actor) throws Refusal {
        Destination destination = wanted.destination();
        if (wanted.name() == null) {
            Addresses.parts(destination);
            Addresses.checkNotReserved(destination);
            if (destination.kind() != Destination.Kind.QUEUE || destination.isComposite()) {
                throw new Refusal(Refusal.Kind.INVALID_DESTINATION, destination + " is not a queue");
            }
            engine.catalog.checkRoomToUse(destination);
            return engine.dispatchers.queue(destination, actor);
        }
        Backlog existing = find(wanted);
        if (existing != null && !isSame(existing.definition(), wanted)) {
            throw new Refusal(
                    Refusal.Kind.NOT_ALLOWED,
                    "The subscription " + wanted.clientId() + ":" + wanted.name()
                            + " exists already, with another topic, selector or noLocal");
        }
        if (existing != null) {
            return engine.dispatchers.of(existing);
        }
        if (wanted.clientId() == null
                || Addresses.parts(destination).stream().anyMatch(part -> part.kind() != Destination.Kind.TOPIC)) {
            throw new Refusal(Refusal.Kind.INVALID_DESTINATION, "A durable subscription needs a client id and a topic");
        }
        engine.dispatchers.compile(wanted.selector());
        engine.catalog.checkRoomFor(wanted);
        return create(wanted, actor);
    }

    private @Nullable Backlog find(BacklogDefinition wanted) {
        return wanted.clientId() == null || wanted.name() == null
                ? null
                : engine.state.backlogs().durableSubscription(wanted.clientId(), wanted.name());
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

    /** {@code asker} is null for an operator, whose rights are not the engine's to check. */
    void remove(String clientId, String name, long actor, @Nullable Client asker) throws Refusal {
        Backlog existing = engine.state.backlogs().durableSubscription(clientId, name);
        if (existing == null) {
            throw new Refusal(
                    Refusal.Kind.INVALID_DESTINATION,
                    "No durable subscription exists for clientID: " + clientId + " and subscriptionName: " + name);
        }
        Dispatcher dispatcher = engine.dispatchers.of(existing);
        if (asker != null) {
            Access.checkMayEnd(asker, existing.definition());
        }
        if (dispatcher.hasSubscribers() || dispatcher.hasUnsettled()) {
            throw new Refusal(
                    Refusal.Kind.NOT_ALLOWED,
                    "Durable consumer is in use for client: " + clientId + " and subscriptionName: " + name);
        }
        engine.dispatchers.delete(dispatcher, actor, Reason.UNSUBSCRIBED);
        if (Advisories.covers(dispatcher.destination())) {
            engine.advisories.announce(new Advisory.Unsubscribed(clientId, name, dispatcher.destination()));
        }
    }
}
