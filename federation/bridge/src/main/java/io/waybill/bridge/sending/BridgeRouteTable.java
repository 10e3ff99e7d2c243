package io.waybill.bridge.sending;

import io.waybill.bridge.link.BridgeFilter;
import io.waybill.bridge.link.DestinationIndex;
import io.waybill.bridge.link.DestinationPatterns;
import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.DeliveryListener;
import io.waybill.core.engine.api.Demand;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.port.Selector;
import io.waybill.core.text.OneLine;
import io.waybill.openwire.codec.BrokerPath;
import io.waybill.openwire.session.ClassicProperties;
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
final class BridgeRouteTable {
    private static final Logger LOG = LoggerFactory.getLogger(BridgeRouteTable.class);

    static final int MAX_ROUTES = 50_000;

    /** A receiver remembers 1,024 runs of a producer's sequence numbers, and must recognise all that is sent again. */
    private static final int MAX_TOPIC_WINDOW = 1000;

    private final PeerLink link;
    private final Session client;
    private final String connectionId;
    private final LocalConsumers localConsumers;
    private final HomeFilter homes;
    private final Consumer<RoutedMessage> delivered;
    private final Map<Object, BridgeRoute> byKey = new LinkedHashMap<>();
    private final DestinationIndex<BridgeRoute> byDestination = new DestinationIndex<>();

    /** The keys of the active routes. It outlives the link, and so must not hold on to the routes. */
    private final DestinationIndex<Object> served = new DestinationIndex<>();

    private Consumer<BridgeRoute> onClose = route -> {};
    private Runnable afterRegranting = () -> {};
    private boolean regranting;
    private boolean regrantAgain;
    private boolean transfersPaused = true;
    private int forTopics;
    private long opened;

    BridgeRouteTable(
            PeerLink link,
            Session client,
            String connectionId,
            LocalConsumers localConsumers,
            HomeFilter homes,
            Consumer<RoutedMessage> delivered) {
        this.link = link;
        this.client = client;
        this.connectionId = connectionId;
        this.localConsumers = localConsumers;
        this.homes = homes;
        this.delivered = delivered;
    }

    Collection<BridgeRoute> all() {
        return byKey.values();
    }

    DestinationIndex<BridgeRoute> byDestination() {
        return byDestination;
    }

    DestinationIndex<?> served() {
        return served;
    }

    int countForTopics() {
        return forTopics;
    }

    @Nullable
    BridgeRoute find(Object key) {
        return byKey.get(key);
    }

    void onClose(Consumer<BridgeRoute> listener) {
        onClose = listener;
    }

    /** It subscribes only once it is activated. */
    BridgeRoute add(Object key, RemoteDemand demand) {
        boolean topic = demand.destination().isTopic();
        int prefetch = link.rules.prefetch();
        boolean pauses = usesTransfers(demand);
        var route = new BridgeRoute(
                key, demand, topic ? Math.min(prefetch, MAX_TOPIC_WINDOW) : prefetch, () -> pauses && transfersPaused);
        if (demand.destination().kind() == Destination.Kind.QUEUE && !demand.unasked()) {
            route.replay = new ReplayFilter(
                    link.local.policies().of(demand.destination()).route().replayDelayMs(), link.local.clock());
            route.replay.update(localConsumers.hasApplication(demand.destination()));
        }

        byKey.put(key, route);
        byDestination.add(demand.destination(), route);
        forTopics += topic ? 1 : 0;
        return route;
    }

    /** A refusal costs only this route. It is the bridge's last error. */
    void activate(BridgeRoute route) {
        if (route.isActive()) {
            route.grant();
            return;
        }
        RemoteDemand demand = route.demand;
        var consumerDemand = new Demand(
                link.transfersId(),
                link.peer.name(),
                demand.path(),
                demand.consumerIds(),
                filter(route),
                inboundTransferFilter(route));
        var subscription = new Subscription(
                        connectionId + ":1:" + ++opened,
                        demand.destination(),
                        demand.durableName(),
                        demand.selector(),
                        0,
                        demand.priority(),
                        demand.exclusive(),
                        false,
                        false)
                .withDemand(consumerDemand);
        try {
            route.activate(client.subscribe(subscription, new Deliveries(route)));
            if (!route.isForRemotePoints()) {
                served.add(route.destination(), route.key);
            }
        } catch (Refusal refusal) {
            // A temporary destination may be gone by now, or be served by another bridge.
            if (!demand.destination().isTemporary()) {
                complain("cannot forward " + demand.destination() + ": " + refusal.getMessage());
            }
        }
    }

    void complain(String problem) {
        if (link.counters.failed(problem)) {
            LOG.warn("Bridge {} {}", OneLine.of(link.connector()), link.counters.lastError());
        }
    }

    /** Whether its messages go as transfers. */
    private boolean usesTransfers(RemoteDemand demand) {
        return link.peer.isWaybill() && demand.isForAQueue();
    }

    /** They are paused at first. A route follows at its next grant, which a walk gives to all. */
    void pauseTransfers(boolean pause) {
        if (pause != transfersPaused) {
            transfersPaused = pause;
            regrantAgain = regranting;
            if (!regranting) {
                regrant();
            }
        }
    }

    /** Runs the action once every route follows the last pause. Only one action can wait. */
    void whenPaused(Runnable action) {
        if (regranting) {
            afterRegranting = action;
        } else {
            action.run();
        }
    }

    private void regrant() {
        regranting = true;
        regrantAgain = false;
        link.walk().each(all(), BridgeRoute::grant).then(this::regranted).start();
    }

    private void regranted() {
        if (regrantAgain) {
            regrant();
            return;
        }
        Runnable action = afterRegranting;
        afterRegranting = () -> {};
        regranting = false;
        action.run();
    }

    /**
     * Ends a route that nobody wants any more. If the peer has still to answer for a queue's messages it waits, since
     * they would otherwise go to another consumer as well.
     */
    void retireIfUnwanted(BridgeRoute route) {
        if (route.hasDemand()) {
            return;
        }
        if (route.unanswered > 0 && route.isForAQueue()) {
            route.grant();
        } else {
            remove(route);
        }
    }

    void remove(BridgeRoute route) {
        if (!byKey.remove(route.key, route)) {
            return;
        }
        byDestination.remove(route.destination(), route);
        served.remove(route.destination(), route.key);
        forTopics -= route.destination().isTopic() ? 1 : 0;
        route.close();
        onClose.accept(route);
        String durableName = route.demand.durableName();
        if (durableName != null) {
            try {
                client.unsubscribe(durableName);
            } catch (Refusal alreadyGone) {
                LOG.debug("The subscription {} was not removed", durableName, alreadyGone);
            }
        }
    }

    void tick(BridgeRoute route) {
        retireIfUnwanted(route);
        ReplayFilter replay = route.replay;
        if (replay != null && route.isActive() && replay.update(localConsumers.hasApplication(route.destination()))) {
            route.subscriber().reconsider();
        }
    }

    /** A queue's message that may not cross must stay for others. A topic's is sorted out by {@link TopicFilter}. */
    private @Nullable Selector filter(BridgeRoute route) {
        if (route.destination().isTopic()) {
            return null;
        }
        if (SystemQueues.isOutbox(route.destination())) {
            return homes;
        }
        if (route.isForRemotePoints()) {
            // Once its queue is shared, a point's messages move to the outbox.
            return link.guarded((message, redeliveries) ->
                    mayCross(route, message) && !link.local.engine().homes().isShared(message.destination()));
        }
        boolean wildcard = route.destination().hasWildcard();
        return link.guarded((message, redeliveries) ->
                mayCross(route, message) && !(wildcard && isExcluded(route, message.destination())));
    }

    /** An inbound transfer is not replayed to a Waybill broker, which has the original and recalls it. */
    private @Nullable Selector inboundTransferFilter(BridgeRoute route) {
        return usesTransfers(route.demand) && !SystemQueues.isOutbox(route.destination())
                ? link.guarded(
                        (message, redeliveries) -> !BrokerPath.of(message).contains(link.peer.id()))
                : null;
    }

    /** A dead letter still bears the name that it was sent to, which says nothing of its queue. */
    private boolean isExcluded(BridgeRoute route, Destination sentTo) {
        return DestinationPatterns.covers(route.destination(), sentTo) && !BridgeFilter.carries(link.rules, sentTo);
    }

    private boolean mayCross(BridgeRoute route, Message message) {
        List<String> visited = BrokerPath.of(message);
        if (route.replay != null && route.replay.isOn() && visited.contains(link.peer.id())) {
            return visited.size() < BridgeFilter.MAX_HOPS;
        }
        // A detour that it could not finish would strand it on the way.
        int hops = visited.isEmpty() ? 0 : visited.size() + route.demand.path().size() - 1;
        return Collections.disjoint(visited, route.demand.path())
                && BridgeFilter.allowsAnother(
                        route.isForRemotePoints() ? BridgeFilter.MAX_HOPS : link.rules.messageTtl(), hops);
    }

    private final class Deliveries implements DeliveryListener {
        private final BridgeRoute route;

        Deliveries(BridgeRoute route) {
            this.route = route;
        }

        @Override
        public void deliver(Delivery delivery, Message message) {
            delivered.accept(new RoutedMessage(route, delivery, ClassicProperties.shown(delivery, message)));
        }

        @Override
        public void nothingPulled() {
            // A route never pulls.
        }
    }
}
