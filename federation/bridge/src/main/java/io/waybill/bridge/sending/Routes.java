package io.waybill.bridge.sending;

import io.waybill.bridge.link.Link;
import io.waybill.bridge.link.Names;
import io.waybill.bridge.link.Reach;
import io.waybill.core.engine.Client;
import io.waybill.core.engine.Delivery;
import io.waybill.core.engine.Demand;
import io.waybill.core.engine.Refusal;
import io.waybill.core.engine.SubscriberLink;
import io.waybill.core.engine.Subscription;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.port.Selector;
import io.waybill.openwire.codec.BrokerPath;
import io.waybill.openwire.session.Presentations;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A link's routes, and their subscriptions on this broker. */
final class Routes {
    private static final Logger LOG = LoggerFactory.getLogger(Routes.class);

    static final int MAX_ROUTES = 50_000;

    /** A receiver remembers 1,024 runs of a producer's sequence numbers, and must recognise all that is sent again. */
    private static final int MAX_TOPIC_WINDOW = 1000;

    private final Link link;
    private final Client client;
    private final String connectionId;
    private final LocalConsumers localConsumers;
    private final Consumer<Parcel> delivered;
    private final Map<Object, Route> byKey = new LinkedHashMap<>();
    private final List<Route> forTopics = new ArrayList<>();
    private Consumer<Route> onClose = route -> {};
    private boolean lendingPaused;
    private long opened;

    Routes(Link link, Client client, String connectionId, LocalConsumers localConsumers, Consumer<Parcel> delivered) {
        this.link = link;
        this.client = client;
        this.connectionId = connectionId;
        this.localConsumers = localConsumers;
        this.delivered = delivered;
    }

    Collection<Route> all() {
        return byKey.values();
    }

    List<Route> forTopics() {
        return forTopics;
    }

    @Nullable
    Route find(Object key) {
        return byKey.get(key);
    }

    void onClose(Consumer<Route> listener) {
        onClose = listener;
    }

    /** It subscribes only once it is activated. */
    Route add(Object key, Want want) {
        boolean topic = want.destination().isTopic();
        int prefetch = link.rules.prefetch();
        var route = new Route(key, want, topic ? Math.min(prefetch, MAX_TOPIC_WINDOW) : prefetch);
        if (want.destination().kind() == Destination.Kind.QUEUE && !want.unasked()) {
            route.replay = new Replay(
                    link.host.policies().of(want.destination()).route().replayDelayMs());
            route.replay.update(localConsumers.hasApplication(want.destination()));
        }
        route.pause(lendingPaused && lends(route));
        byKey.put(key, route);
        if (topic) {
            forTopics.add(route);
        }
        return route;
    }

    /** A refusal costs only this route. It is the bridge's last error. */
    void activate(Route route) {
        if (route.isActive()) {
            route.grant();
            return;
        }
        Want want = route.want;
        var demand = new Demand(
                link.account(),
                link.peer.name(),
                want.path(),
                want.consumerIds(),
                filter(route),
                borrowedFilter(route));
        var subscription = new Subscription(
                connectionId + ":1:" + ++opened,
                want.destination(),
                want.durableName(),
                want.selector(),
                0,
                want.priority(),
                want.exclusive(),
                false,
                false,
                demand);
        try {
            route.activate(client.subscribe(subscription, new Deliveries(route)));
        } catch (Refusal refusal) {
            // A temporary destination may be gone by now, or be served by another bridge.
            if (!want.destination().isTemporary()) {
                complain("cannot forward " + want.destination() + ": " + refusal.getMessage());
            }
        }
    }

    void complain(String problem) {
        if (link.tally.failed(problem)) {
            LOG.warn("Bridge {} {}", link.connector().replaceAll("\\p{Cc}", "?"), link.tally.lastError());
        }
    }

    /** Whether its messages go as loans. */
    private boolean lends(Route route) {
        return link.peer.isWaybill() && route.isForAQueue();
    }

    void pauseLending(boolean pause) {
        if (pause != lendingPaused) {
            lendingPaused = pause;
            byKey.values().stream().filter(this::lends).forEach(route -> route.pause(pause));
        }
    }

    /**
     * Ends a route that nobody wants any more. If the peer has still to answer for a queue's messages it waits, since
     * they would otherwise go to another consumer as well.
     */
    void retireIfUnwanted(Route route) {
        if (route.hasDemand()) {
            return;
        }
        if (route.unanswered > 0 && route.isForAQueue()) {
            route.grant();
        } else {
            remove(route);
        }
    }

    void remove(Route route) {
        if (!byKey.remove(route.key, route)) {
            return;
        }
        forTopics.remove(route);
        route.close();
        onClose.accept(route);
        String durableName = route.want.durableName();
        if (durableName != null) {
            try {
                client.unsubscribe(durableName);
            } catch (Refusal alreadyGone) {
                LOG.debug("The subscription {} was not removed", durableName, alreadyGone);
            }
        }
    }

    /** Durable subscriptions stay, and go on collecting. */
    void closeAll() {
        byKey.values().forEach(Route::close);
        byKey.clear();
        forTopics.clear();
    }

    void tick() {
        for (Route route : List.copyOf(byKey.values())) {
            retireIfUnwanted(route);
            Replay replay = route.replay;
            if (replay != null
                    && route.isActive()
                    && replay.update(localConsumers.hasApplication(route.destination()))) {
                route.subscriber().reconsider();
            }
        }
    }

    /** A queue's message that may not cross must stay for others. A topic's is sorted out by {@link TopicFilter}. */
    private @Nullable Selector filter(Route route) {
        if (route.destination().isTopic()) {
            return null;
        }
        boolean wildcard = route.destination().hasWildcard() && !route.isForRemotePoints();
        return (message, redeliveries) ->
                mayCross(route, message) && !(wildcard && isExcluded(route, message.destination()));
    }

    /** What is on loan is not replayed to a Waybill broker, which has the original and recalls it. */
    private @Nullable Selector borrowedFilter(Route route) {
        return lends(route) ? (message, redeliveries) -> !BrokerPath.of(message).contains(link.peer.id()) : null;
    }

    /** A dead letter still bears the name that it was sent to, which says nothing of its queue. */
    private boolean isExcluded(Route route, Destination sentTo) {
        return Names.covers(route.destination(), sentTo) && !Reach.carries(link.rules, sentTo);
    }

    private boolean mayCross(Route route, Message message) {
        List<String> visited = BrokerPath.of(message);
        if (route.replay != null && route.replay.isOn() && visited.contains(link.peer.id())) {
            return visited.size() < Reach.MAX_HOPS;
        }
        // A detour that it could not finish would strand it on the way.
        int hops = visited.isEmpty() ? 0 : visited.size() + route.want.path().size() - 1;
        return Collections.disjoint(visited, route.want.path())
                && Reach.allowsAnother(route.isForRemotePoints() ? Reach.MAX_HOPS : link.rules.messageTtl(), hops);
    }

    private final class Deliveries implements SubscriberLink {
        private final Route route;

        Deliveries(Route route) {
            this.route = route;
        }

        @Override
        public void deliver(Delivery delivery, Message message) {
            delivered.accept(new Parcel(route, delivery, Presentations.shown(delivery, message)));
        }

        @Override
        public void nothingPulled() {
            // A route never pulls.
        }
    }
}
