package io.waybill.core.engine.routing;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.home.HomeChoice;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.state.Destinations;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out where one message comes to rest, and whether its sender may send it that way. It changes nothing. */
public final class RouteResolver {

    /**
     * One place where a message comes to rest.
     *
     * @param holder the destination itself, or the system queue that holds the message for it
     * @param path the routing path that led here, from its start to this stop
     */
    public record Stop(Destination destination, Destination holder, List<Destination> path) {}

    /** A sender needs no right to the queues of a virtual topic, so a check that leaves some out misses only their pauses. */
    private static final int MAX_QUEUES_CHECKED = 1024;

    private final RoutingRules rules;
    private final HomeRouter homes;
    private final WildcardIndex wildcards;
    private final DestinationCatalog catalog;
    private final TemporaryOwners temporaries;
    private final Destinations switches;

    public RouteResolver(
            RoutingRules rules,
            HomeRouter homes,
            WildcardIndex wildcards,
            DestinationCatalog catalog,
            TemporaryOwners temporaries,
            Destinations switches) {
        this.rules = rules;
        this.homes = homes;
        this.wildcards = wildcards;
        this.catalog = catalog;
        this.temporaries = temporaries;
        this.switches = switches;
    }

    /** {@code sender} is null for the broker, which needs no rights and is not stopped by a pause. */
    public void check(Message message, @Nullable ClientInfo sender) throws Refusal {
        resolve(message, sender).advance(MAX_QUEUES_CHECKED);
    }

    /** As {@link #check}, but it leaves the queues of virtual topics to {@link Resolution#advance}. */
    Resolution resolve(Message message, @Nullable ClientInfo sender) throws Refusal {
        Resolution resolution = new Resolution(message, sender);
        for (Destination part : Addresses.parts(message.destination())) {
            Addresses.checkNotReserved(part);
            resolution.visit(part, true);
            if (sender != null) {
                catalog.checkMayUse(sender, part);
            }
        }
        return resolution;
    }

    /** Its destination's mediation has let it pass, on the path that began at {@code start}. */
    Resolution pastItsMediation(Message message, Destination start) throws Refusal {
        List<Destination> path = rules.of(start).path();
        if (!path.contains(message.destination())) {
            path = rules.of(message.destination()).path();
        }
        Resolution resolution = new Resolution(message, null);
        resolution.visited.add(path.get(0));
        resolution.follow(path, path.indexOf(message.destination()) + 1, true);
        return resolution;
    }

    /** Whether the client may send straight to that destination, which must exist if it is temporary. */
    public void checkMaySend(ClientInfo sender, Destination destination) throws Refusal {
        temporaries.checkExists(destination);
        Access.checkMaySend(sender, destination, destination, true, switches);
    }

    /** The queue itself, or where the message waits for its home. */
    Destination holderOf(Destination end, RoutingRules.Rules its, Message message) {
        return its.homes().isEmpty() && !homes.mayDetour(end)
                ? end
                : homes.holderOf(end, HomeChoice.groupKeyOf(message));
    }

    /** The resolution of a message whose one stop is known. */
    Resolution stoppingAt(Message message, Stop stop) {
        Resolution resolution = new Resolution(message, null);
        resolution.stops.put(stop.holder(), stop);
        return resolution;
    }

    /** The queues that collect a virtual topic, as far as they are yet to be looked at. */
    private record Unvisited(boolean selectorAware, Iterator<Dispatcher> queues) {}

    final class Resolution {
        final Map<Destination, Stop> stops = new LinkedHashMap<>();

        /** Queues that collect a virtual topic and simply keep what they get. One can be among the stops too. */
        final List<Dispatcher> plainQueues = new ArrayList<>(0);

        private final Message message;
        private final @Nullable ClientInfo sender;
        private final Set<Destination> visited = new HashSet<>();
        private final List<RoutingRules.VirtualQueues> virtualTopics = new ArrayList<>(0);
        private final ArrayDeque<Unvisited> unvisited = new ArrayDeque<>(0);

        Resolution(Message message, @Nullable ClientInfo sender) {
            this.message = message;
            this.sender = sender;
        }

        /** Looks at no more than that many queues, and returns how many it did. Fewer means that it is complete. */
        int advance(int most) throws Refusal {
            int done = 0;
            while (done < most && !unvisited.isEmpty()) {
                Unvisited first = unvisited.getFirst();
                if (first.queues().hasNext()) {
                    collect(first.queues().next(), first.selectorAware());
                    done++;
                } else {
                    unvisited.removeFirst();
                }
            }
            return done;
        }

        /** Takes in a queue that has been made since, if it collects a virtual topic. Returns false if that would add stops. */
        boolean include(Dispatcher queue) throws Refusal {
            for (RoutingRules.VirtualQueues virtual : virtualTopics) {
                if (queue.destination().kind() == Destination.Kind.QUEUE && virtual.includes(queue.destination())) {
                    if (!queue.takesSendsDirectly()) {
                        return false;
                    }
                    collect(queue, virtual.rule().selectorAware());
                }
            }
            return true;
        }

        /** Such a queue is a subscription, and publishers need no right to subscriptions. */
        private void collect(Dispatcher queue, boolean selectorAware) throws Refusal {
            Destination name = queue.destination();
            if (selectorAware && !queue.anySelects(message)) {
                return;
            }
            if (!queue.takesSendsDirectly()) {
                visit(name, false);
            } else if (visited.add(name)) {
                if (sender != null) {
                    Access.checkMaySend(sender, message.destination(), name, false, switches);
                }
                plainQueues.add(queue);
            }
        }

        private void visit(Destination start, boolean needsRight) throws Refusal {
            if (visited.add(start)) {
                follow(rules.of(start).path(), 0, needsRight);
            }
        }

        private void follow(List<Destination> path, int from, boolean needsRight) throws Refusal {
            if (path.size() > RoutingRules.MAX_PATH) {
                Object start =
                        sender == null ? path.get(0) : Access.nameFor(sender, message.destination(), path.get(0));
                throw new Refusal(Refusal.Kind.INVALID_DESTINATION, "The routing path of " + start + " has a loop");
            }
            for (int i = from; i < path.size(); i++) {
                Destination hop = path.get(i);
                temporaries.checkExists(hop);
                Addresses.checkNotReserved(hop);
                if (sender != null) {
                    Access.checkMaySend(sender, message.destination(), hop, needsRight, switches);
                }
                if (!hop.isTemporary()
                        && !hop.isAdvisoryTopic()
                        && rules.of(hop).policy().route().mediation() != null) {
                    checkTheRest(path, i + 1, needsRight);
                    stopAt(SystemQueues.mediationPoint(hop), path.subList(0, i + 1));
                    return;
                }
            }
            arrive(path, needsRight);
        }

        /** The sender is not there to be asked when the mediation lets its message go on. */
        private void checkTheRest(List<Destination> path, int from, boolean needsRight) throws Refusal {
            if (sender != null) {
                Resolution later = new Resolution(message, sender);
                later.visited.addAll(visited);
                later.follow(path, from, needsRight);
                later.advance(Integer.MAX_VALUE);
            }
        }

        private void arrive(List<Destination> path, boolean needsRight) throws Refusal {
            Destination end = path.get(path.size() - 1);
            RoutingRules.Rules atEnd = rules.of(end);
            boolean keeps = atEnd.keeps();
            boolean matched = false;
            for (RoutingRules.Forward forward : atEnd.forwards()) {
                if (forward.takes(message)) {
                    keeps |= forward.to().equals(end);
                    matched = true;
                    visit(forward.to(), needsRight && forward.needsRight());
                }
            }
            if (keeps || (!matched && atEnd.keepsUnmatched())) {
                keep(path, atEnd);
                for (Destination mirror : atEnd.mirrors()) {
                    visit(mirror, false);
                }
            }
        }

        private void keep(List<Destination> path, RoutingRules.Rules atEnd) throws Refusal {
            Destination end = path.get(path.size() - 1);
            stopAt(holderOf(end, atEnd, message), path);
            for (RoutingRules.VirtualQueues virtual : atEnd.virtualQueues()) {
                virtualTopics.add(virtual);
                unvisited.add(new Unvisited(
                        virtual.rule().selectorAware(),
                        wildcards.queuesOf(virtual).iterator()));
            }
        }

        private void stopAt(Destination holder, List<Destination> path) {
            stops.putIfAbsent(holder, new Stop(path.get(path.size() - 1), holder, path));
        }
    }
}
