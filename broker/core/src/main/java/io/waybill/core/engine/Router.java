package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the backlogs for a message, making those that do not exist yet. A null sender is the broker itself. */
final class Router {

    private final Engine engine;

    Router(Engine engine) {
        this.engine = engine;
    }

    /** Empty if nobody wants it. */
    List<Copy> route(Message message, @Nullable Client sender) throws Refusal {
        Dispatcher queue = engine.dispatchers.existingQueue(message.destination());
        if (queue == null || !queue.takesSendsDirectly()) {
            return copies(message, null, new Itinerary(engine, message, sender).fromItsDestination(), sender);
        }
        if (sender != null) {
            Access.checkMaySend(sender, message.destination(), message.destination(), true);
        }
        return List.of(new Copy(message, List.of(queue)));
    }

    /** Where it is sent, and wherever that leads. Two sends that share one of these must not overtake each other. */
    List<Destination> destinationsOf(Message message) {
        Set<Destination> destinations = new LinkedHashSet<>(List.of(message.destination()));
        Dispatcher queue = engine.dispatchers.existingQueue(message.destination());
        if (queue == null || !queue.takesSendsDirectly()) {
            try {
                new Itinerary(engine, message, null)
                        .fromItsDestination()
                        .forEach(stop -> destinations.add(stop.destination()));
            } catch (Refusal refusedInItsTurn) {
                return List.of(message.destination());
            }
        }
        return List.copyOf(destinations);
    }

    /** {@code start} is where the routing path began that led it to its destination's mediation. */
    List<Copy> pastMediation(Message message, Destination start) throws Refusal {
        Collection<Itinerary.Stop> stops = new Itinerary(engine, message, null).pastItsMediation(start);
        return copies(message, start.equals(message.destination()) ? null : start, stops, null);
    }

    /** Why {@link #route} found nobody. */
    Reason whyUnwanted(Message message) {
        Destination destination = message.destination();
        boolean asked = !engine.routes.of(destination).forwards().isEmpty()
                || (destination.isTopic()
                        && !engine.wildcards.subscriptionsOf(destination).isEmpty());
        return asked ? Reason.SELECTOR_MISMATCH : Reason.NO_SUBSCRIBER;
    }

    /** Queues share one record, since an entry's queue says where it is. A subscription by pattern cannot say that. */
    List<Copy> copies(
            Message message, @Nullable Destination sentTo, Collection<Itinerary.Stop> stops, @Nullable Client sender)
            throws Refusal {
        if (sender != null && !engine.catalog.hasRoom()) {
            for (Itinerary.Stop stop : stops) {
                engine.catalog.checkRoomToUse(
                        stop.holder(), Access.nameFor(sender, message.destination(), stop.destination()));
            }
        }
        long actor = sender == null ? LogRecord.BROKER : sender.actor;
        List<Copy> copies = new ArrayList<>();
        List<Dispatcher> sharing = new ArrayList<>();
        List<Destination> passed = List.of();
        for (Itinerary.Stop stop : stops) {
            Destination holder = stop.holder();
            Message copy = message.sentTo(stop.destination());
            List<Dispatcher> targets = holder.isTopic()
                    ? subscriptions(copy, sender, actor)
                    : List.of(engine.dispatchers.queue(holder, actor));
            List<Destination> before = stop.path().subList(0, stop.path().size() - 1);
            if (holder.equals(stop.destination()) && (!holder.isTopic() || holder.equals(message.destination()))) {
                sharing.addAll(targets);
                passed = before.isEmpty() ? passed : before;
            } else if (!targets.isEmpty()) {
                Destination start = holder.isTopic()
                        ? Objects.requireNonNullElse(sentTo, message.destination())
                        : stop.path().get(0);
                copies.add(new Copy(copy, start.equals(stop.destination()) ? null : start, 0, before, targets));
            }
        }
        if (!sharing.isEmpty()) {
            copies.add(0, new Copy(message, sentTo, 0, passed, sharing));
        }
        return copies;
    }

    private List<Dispatcher> subscriptions(Message message, @Nullable Client sender, long actor) {
        engine.catalog.topic(message.destination(), actor);
        engine.histories.expect(message.destination(), actor);
        List<Dispatcher> subscriptions = engine.wildcards.subscriptionsOf(message.destination());
        subscriptions.removeIf(subscription -> !subscription.admits(message, sender));
        return subscriptions;
    }
}
