package io.waybill.core.engine.routing;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.BacklogKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the backlogs for a message, making those that do not exist yet. A null sender is the broker itself. */
public final class Router {

    private final Dispatchers dispatchers;
    private final RoutingRules rules;
    private final RouteResolver resolver;
    private final WildcardIndex wildcards;
    private final DestinationCatalog catalog;
    private final SendInterceptors interceptors;

    Router(
            Dispatchers dispatchers,
            RoutingRules rules,
            RouteResolver resolver,
            WildcardIndex wildcards,
            DestinationCatalog catalog,
            SendInterceptors interceptors) {
        this.dispatchers = dispatchers;
        this.rules = rules;
        this.resolver = resolver;
        this.wildcards = wildcards;
        this.catalog = catalog;
        this.interceptors = interceptors;
    }

    /** Empty if nobody wants it. */
    public List<MessageCopy> route(Message message, @Nullable Sender sender) throws Refusal {
        List<MessageCopy> direct = routeDirectly(message, sender);
        return direct != null ? direct : begin(message, sender).finish();
    }

    /** Null unless it is for a queue that simply keeps what is sent to it, here or at its homes. */
    public @Nullable List<MessageCopy> routeDirectly(Message message, @Nullable Sender sender) throws Refusal {
        Dispatcher queue = dispatchers.existingQueue(message.destination());
        Dispatcher holder = queue == null || queue.takesSendsDirectly() ? queue : holderByHomesAlone(queue, message);
        if (holder == null) {
            return null;
        }
        if (sender != null) {
            resolver.checkMaySend(sender.client(), message.destination());
        }
        return List.of(new MessageCopy(message, List.of(holder)));
    }

    private @Nullable Dispatcher holderByHomesAlone(Dispatcher queue, Message message) {
        Destination name = message.destination();
        if (queue.backlog().kind() != BacklogKind.QUEUE || name.isWide()) {
            return null;
        }
        RoutingRules.Rules its = rules.of(name);
        return its.homes().isEmpty() || its.divertsHere() || !its.mirrors().isEmpty()
                ? null
                : dispatchers.existingQueue(resolver.holderOf(name, its, message));
    }

    /** False if it is certain, without routing it, that the message is for no more than that many backlogs. */
    public boolean mayBeWide(Message message, int backlogs) {
        Dispatcher queue = dispatchers.existingQueue(message.destination());
        return dispatchers.count() > backlogs && (queue == null || !queue.takesSendsDirectly());
    }

    /** For a caller that can go on in steps if the message turns out to be for very many. */
    public Routing begin(Message message, @Nullable Sender sender) throws Refusal {
        return new Routing(message, null, resolver.resolve(message, clientOf(sender)), sender);
    }

    /** To that stop alone, whatever the rules say of it. */
    public Routing toStop(Message message, RouteResolver.Stop stop, Sender sender) {
        return new Routing(message, null, resolver.stoppingAt(message, stop), sender);
    }

    /** Where it is sent, and wherever that leads. Two sends that share one of these must not overtake each other. */
    public List<Destination> destinationsOf(Message message) {
        Set<Destination> destinations = new LinkedHashSet<>(List.of(message.destination()));
        Dispatcher queue = dispatchers.existingQueue(message.destination());
        if (queue == null || !queue.takesSendsDirectly()) {
            try {
                RouteResolver.Resolution resolution = resolver.resolve(message, null);
                resolution.advance(Integer.MAX_VALUE);
                resolution.stops.values().forEach(stop -> destinations.add(stop.destination()));
                resolution.plainQueues.forEach(each -> destinations.add(each.destination()));
            } catch (Refusal refusedInItsTurn) {
                return List.of(message.destination());
            }
        }
        return List.copyOf(destinations);
    }

    /** {@code start} is where the routing path began that led it to its destination's mediation. */
    public List<MessageCopy> pastMediation(Message message, Destination start) throws Refusal {
        return new Routing(
                        message,
                        start.equals(message.destination()) ? null : start,
                        resolver.pastItsMediation(message, start),
                        null)
                .finish();
    }

    /** Why {@link #route} found nobody. */
    public Reason whyUnwanted(Message message) {
        Destination destination = message.destination();
        boolean asked = !rules.of(destination).forwards().isEmpty()
                || (destination.isTopic()
                        && !wildcards.subscriptionsOf(destination).stream()
                                .allMatch(each -> each.shedding().isAwayFor(message)));
        return asked ? Reason.SELECTOR_MISMATCH : Reason.NO_SUBSCRIBER;
    }

    /** A message at one topic, and those of the subscriptions up to that backlog that want it. */
    private record Publication(Message message, List<Dispatcher> admitting, int lastKnownBacklog) {}

    /** One message on its way from names to backlogs. The broker may go on between two of its steps. */
    public final class Routing {
        private final Message message;
        private final @Nullable Destination sentTo;
        private final RouteResolver.Resolution resolution;
        private final @Nullable Sender sender;
        private final long deletionsBefore = dispatchers.deletions();
        private final List<MessageCopy> copies = new ArrayList<>(1);

        /** Queues share one record, since an entry's queue says where it is. A subscription by pattern cannot say that. */
        private final List<Dispatcher> sharing = new ArrayList<>();

        private final List<Publication> publications = new ArrayList<>(1);
        private List<Destination> passed = List.of();
        private @Nullable Iterator<RouteResolver.Stop> stops;
        private int nextPlainQueue;
        private int lastKnownBacklog = dispatchers.lastId();
        private boolean interrupted;

        // The subscriptions of the last stop that have yet to be asked, what they are offered, and where they are
        // noted.
        private Iterator<Dispatcher> candidates = Collections.emptyIterator();
        private Message offered;
        private List<Dispatcher> admitting = sharing;

        private Routing(
                Message message,
                @Nullable Destination sentTo,
                RouteResolver.Resolution resolution,
                @Nullable Sender sender) {
            this.message = message;
            this.offered = message;
            this.sentTo = sentTo;
            this.resolution = resolution;
            this.sender = sender;
        }

        /** Looks at no more than that many queues and subscriptions, and returns whether it is complete. */
        public boolean advance(int most) throws Refusal {
            for (int done = resolution.advance(most); done < most; done++) {
                stops = stops != null ? stops : stopsWithRoom();
                if (candidates.hasNext()) {
                    Dispatcher subscription = candidates.next();
                    if (subscription.admits(offered, clientOf(sender))) {
                        admitting.add(subscription);
                    }
                } else if (stops.hasNext()) {
                    reach(stops.next());
                } else if (nextPlainQueue < resolution.plainQueues.size()) {
                    Dispatcher queue = resolution.plainQueues.get(nextPlainQueue++);
                    if (!resolution.stops.containsKey(queue.destination())) {
                        sharing.add(queue);
                    }
                } else {
                    return true;
                }
            }
            interrupted = true;
            return false;
        }

        /** Does the rest at once. The result follows the backlogs that have been made or deleted since the start. */
        public List<MessageCopy> finish() throws Refusal {
            advance(Integer.MAX_VALUE);
            if (interrupted && !includeNewBacklogs()) {
                return route(message, sender);
            }
            List<MessageCopy> all = new ArrayList<>(copies.size() + 1);
            all.add(new MessageCopy(message, sentTo, 0, passed, sharing));
            all.addAll(copies);
            if (dispatchers.deletions() != deletionsBefore) {
                all.replaceAll(copy -> copy.only(dispatchers::includes));
            }
            all.removeIf(copy -> copy.targets().isEmpty());
            return all;
        }

        /** What has been made between two steps gets the message too. Returns false if that takes routing it anew. */
        private boolean includeNewBacklogs() throws Refusal {
            for (Dispatcher created : dispatchers.createdAfter(lastKnownBacklog)) {
                if (!resolution.include(created)) {
                    return false;
                }
                for (Publication each : publications) {
                    if (created.backlog().id() > each.lastKnownBacklog()
                            && WildcardIndex.takes(created, each.message().destination())
                            && created.admits(each.message(), clientOf(sender))) {
                        each.admitting().add(created);
                    }
                }
                lastKnownBacklog = created.backlog().id();
            }
            publications.forEach(
                    each -> interceptors.beforePublishing(each.message().destination(), actor()));
            return advance(Integer.MAX_VALUE);
        }

        private long actor() {
            return sender == null ? LogRecord.BROKER : sender.actor();
        }

        private Iterator<RouteResolver.Stop> stopsWithRoom() throws Refusal {
            if (sender != null && !catalog.hasRoom()) {
                for (RouteResolver.Stop stop : resolution.stops.values()) {
                    catalog.checkRoomToUse(
                            stop.holder(), Access.nameFor(sender.client(), message.destination(), stop.destination()));
                }
            }
            return resolution.stops.values().iterator();
        }

        private void reach(RouteResolver.Stop stop) throws Refusal {
            long actor = actor();
            Destination holder = stop.holder();
            offered = message.sentTo(stop.destination());
            List<Destination> before = stop.path().subList(0, stop.path().size() - 1);
            if (holder.equals(stop.destination()) && (!holder.isTopic() || holder.equals(message.destination()))) {
                admitting = sharing;
                passed = before.isEmpty() ? passed : before;
            } else {
                Destination start = holder.isTopic()
                        ? Objects.requireNonNullElse(sentTo, message.destination())
                        : stop.path().get(0);
                admitting = new ArrayList<>();
                copies.add(new MessageCopy(
                        offered, start.equals(stop.destination()) ? null : start, 0, before, admitting));
            }
            if (!holder.isTopic()) {
                admitting.add(dispatchers.queue(holder, actor));
                return;
            }
            catalog.topic(holder, actor);
            interceptors.beforePublishing(holder, actor);
            candidates = wildcards.subscriptionsOf(holder).iterator();
            publications.add(new Publication(offered, admitting, dispatchers.lastId()));
            MessageCopy further = interceptors.furtherCopyOf(offered);
            if (further != null) {
                copies.add(further);
            }
        }
    }

    private static @Nullable ClientInfo clientOf(@Nullable Sender sender) {
        return sender == null ? null : sender.client();
    }
}
