package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out where one message comes to rest, and whether its sender may send it that way. It changes nothing. */
final class Itinerary {

    /**
     * @param holder the destination itself, or the system queue that holds the message for it
     * @param path the routing path that led here, from its start to this stop
     */
    record Stop(Destination destination, Destination holder, List<Destination> path) {}

    private final Engine engine;
    private final Message message;

    /** Null for the broker, which needs no rights and is not stopped by a pause. */
    private final @Nullable Client sender;

    private final Set<Destination> visited = new HashSet<>();
    private final Map<Destination, Stop> stops = new LinkedHashMap<>();

    Itinerary(Engine engine, Message message, @Nullable Client sender) {
        this.engine = engine;
        this.message = message;
        this.sender = sender;
    }

    Collection<Stop> fromItsDestination() throws Refusal {
        for (Destination part : Addresses.parts(message.destination())) {
            Addresses.checkNotReserved(part);
            visit(part, true);
            if (sender != null) {
                Access.checkMayUse(sender, part);
            }
        }
        return stops.values();
    }

    /** Its destination's mediation has let it pass, on the path that began at {@code start}. */
    Collection<Stop> pastItsMediation(Destination start) throws Refusal {
        List<Destination> path = engine.routes.of(start).path();
        if (!path.contains(message.destination())) {
            path = engine.routes.of(message.destination()).path();
        }
        visited.add(path.get(0));
        follow(path, path.indexOf(message.destination()) + 1, true);
        return stops.values();
    }

    private void visit(Destination start, boolean needsRight) throws Refusal {
        if (visited.add(start)) {
            follow(engine.routes.of(start).path(), 0, needsRight);
        }
    }

    private void follow(List<Destination> path, int from, boolean needsRight) throws Refusal {
        if (path.size() > Routes.MAX_PATH) {
            Object start = sender == null ? path.get(0) : Access.nameFor(sender, message.destination(), path.get(0));
            throw new Refusal(Refusal.Kind.INVALID_DESTINATION, "The routing path of " + start + " has a loop");
        }
        for (int i = from; i < path.size(); i++) {
            Destination hop = path.get(i);
            engine.temporaries.checkExists(hop);
            if (sender != null) {
                Access.checkMaySend(sender, message.destination(), hop, needsRight);
            }
            if (!hop.isTemporary()
                    && !AdvisoryTopics.includes(hop)
                    && engine.routes.of(hop).policy().route().mediation() != null) {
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
            Itinerary later = new Itinerary(engine, message, sender);
            later.visited.addAll(visited);
            later.follow(path, from, needsRight);
        }
    }

    private void arrive(List<Destination> path, boolean needsRight) throws Refusal {
        Destination end = path.get(path.size() - 1);
        Routes.Rules rules = engine.routes.of(end);
        boolean keeps = rules.keeps();
        for (Routes.Forward forward : rules.forwards()) {
            if (forward.selector() == null || forward.selector().matches(message, 0)) {
                keeps |= forward.to().equals(end);
                visit(forward.to(), needsRight);
            }
        }
        if (keeps) {
            keep(path, rules);
        }
    }

    private void keep(List<Destination> path, Routes.Rules rules) throws Refusal {
        Destination end = path.get(path.size() - 1);
        stopAt(rules.home() == null ? end : SystemQueues.remotePoint(end, rules.home()), path);
        for (Routes.VirtualQueues virtual : rules.virtualQueues()) {
            for (Dispatcher queue : engine.wildcards.queuesOf(virtual)) {
                if (!virtual.selectorAware() || queue.anySelects(message)) {
                    // Such a queue is a subscription, and publishers need no right to subscriptions.
                    visit(queue.destination(), false);
                }
            }
        }
    }

    private void stopAt(Destination holder, List<Destination> path) {
        stops.putIfAbsent(holder, new Stop(path.get(path.size() - 1), holder, path));
    }
}
