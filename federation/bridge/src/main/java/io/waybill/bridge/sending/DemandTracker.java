package io.waybill.bridge.sending;

import io.waybill.bridge.link.BridgeFilter;
import io.waybill.bridge.link.DestinationPatterns;
import io.waybill.bridge.link.NetworkTopology;
import io.waybill.bridge.link.PeerLink;
import io.waybill.bridge.sending.RemoteDemand.Origin;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Walk;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.port.Selector;
import io.waybill.core.status.BacklogStatus;
import io.waybill.openwire.codec.Command;
import io.waybill.openwire.codec.Command.ConsumerInfo;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.PeerFrame;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hears which consumers the peer has, and keeps a route for each that the rules allow. */
final class DemandTracker {
    /** Starts the name of a durable subscription that a bridge has made, as in Classic. */
    private static final String DURABLE_PREFIX = "NC-DS_";

    private static final String ADVISORY_TOPICS = "ActiveMQ.Advisory.Consumer.>";
    private static final String TEMPORARY_TOPICS = ",ActiveMQ.Advisory.TempQueue,ActiveMQ.Advisory.TempTopic";
    private static final Destination OUTBOXES = SystemQueues.outbox(Destination.queue(">"));
    private static final int ADVISORY_PREFETCH = 1000;
    private static final int ADVISORIES_PER_ACK = 750;
    private static final int MAX_REMOTE_CONSUMERS = 250_000;

    /** Classic's priority for a consumer that is one bridge away. */
    private static final int REMOTE_PRIORITY = -5;

    private record DurableKey(@Nullable String clientId, String name) {}

    private record ConduitKey(
            Destination destination, @Nullable String selector, boolean exclusive, List<String> path, Origin origin) {}

    /** A consumer's demand for what leads to its destination. It has the consumer's own id. */
    private record VirtualKey(Object consumer) {}

    private record OwnKey(Object member, Destination destination) {}

    private final PeerLink link;
    private final String clientId;
    private final BridgeRouteTable routes;
    private final RemoteTemporaries temporaries;
    private final ConsumerId advisoryConsumer;

    /** A remote consumer has several routes if its destination is composite. */
    private final Map<Object, List<BridgeRoute>> byMember = new HashMap<>();

    private int unacknowledged;

    DemandTracker(PeerLink link, Session client, String clientId, BridgeRouteTable routes, NetworkTopology topology) {
        this.link = link;
        this.clientId = clientId;
        this.routes = routes;
        temporaries = new RemoteTemporaries(link, client, routes, topology);
        advisoryConsumer = new ConsumerId(link.connectionId, 1, 1);
    }

    void start(Runnable done) {
        for (Destination destination : link.rules.staticallyIncluded()) {
            if (BridgeFilter.carries(link.rules, destination)) {
                openUnasked(destination, false);
            }
        }
        openUnasked(SystemQueues.remotePointsFor(link.peer.name()), true);
        if (link.rules.staticOnly()) {
            done.run();
            return;
        }
        link.local
                .engine()
                .inspector()
                .subscriptions(all -> link.walk()
                        .each(all, this::inherit)
                        .then(this::askForAdvisories)
                        .then(done)
                        .start());
    }

    /** What waits in the outboxes is judged again. */
    void homesChanged(boolean peerIsAHome) {
        BridgeRoute route = routes.find(OUTBOXES);
        if (route != null && route.isActive()) {
            route.subscriber().reconsider();
        } else if (peerIsAHome) {
            openUnasked(OUTBOXES, false);
        }
    }

    private void askForAdvisories() {
        String topics = ADVISORY_TOPICS
                + (link.rules.temporaries() ? TEMPORARY_TOPICS : "")
                + (link.rules.virtualDemand() ? "," + DestinationPatterns.VIRTUAL_DEMAND.name() : "");
        link.send(new PeerFrame.ClientCommand(new ConsumerInfo(
                advisoryConsumer,
                Destination.topic(topics),
                ADVISORY_PREFETCH,
                null,
                null,
                false,
                false,
                false,
                false,
                0,
                null,
                List.of(),
                List.of())));
    }

    void close() {
        temporaries.close();
    }

    private void openUnasked(Destination destination, boolean exclusive) {
        List<String> path = List.of(link.peer.id());
        int priority = exclusive ? 0 : priority(0, path);
        if (routes.find(destination) == null) {
            routes.activate(routes.add(
                    destination,
                    new RemoteDemand(
                            destination, null, null, exclusive, priority, path, List.of(), Origin.CONFIGURATION)));
        }
    }

    /** Takes up a subscription of an earlier link. A Waybill broker goes on to say whether it is still wanted. */
    private void inherit(BacklogStatus kept) {
        String name = kept.subscription();
        if (name == null || !clientId.equals(kept.clientId())) {
            return;
        }
        List<String> path = List.of(link.peer.id());
        BridgeRoute route = routes.add(
                name,
                new RemoteDemand(
                        kept.destination(), name, kept.selector(), false, 0, path, List.of(), Origin.CONSUMER));
        route.inherited = true;
        if (!BridgeFilter.carries(link.rules, kept.destination())) {
            routes.remove(route);
        } else if (!link.rules.dynamicOnly() && !link.peer.isWaybill()) {
            routes.activate(route);
        }
    }

    void advised(PeerFrame.Advisory advice) {
        Command news = advice.subject();
        boolean virtual = link.rules.virtualDemand()
                && DestinationPatterns.covers(DestinationPatterns.VIRTUAL_DEMAND, advice.topic());
        if (news instanceof ConsumerInfo info) {
            add(info, true, virtual ? Origin.VIRTUAL : Origin.CONSUMER);
        } else if (news instanceof Command.RemoveInfo removed) {
            leave(virtual ? new VirtualKey(removed.id()) : removed.id(), List.of());
        } else if (news instanceof Command.RemoveSubscriptionInfo removed) {
            var subscription = new DurableKey(removed.clientId(), removed.subscriptionName());
            leave(subscription, List.of());
            leave(new VirtualKey(subscription), List.of());
        } else if (news instanceof Command.DestinationInfo info) {
            temporaries.changed(info);
        }
        if (++unacknowledged == ADVISORIES_PER_ACK) {
            link.send(new PeerFrame.AdvisoryAck(advisoryConsumer, advice.topic(), advice.id(), unacknowledged));
            unacknowledged = 0;
        }
    }

    /** Only a Waybill broker's list is known to be whole, so only that can end a subscription. */
    void listed(List<ConsumerInfo> durables) {
        Walk walk = link.walk().each(durables, info -> add(info, false, Origin.CONSUMER));
        if (link.peer.isWaybill() && durables.size() < PeerFrame.DurableSubscriptions.MAX_SUBSCRIPTIONS) {
            walk.each(routes.all(), route -> {
                if (route.inherited) {
                    route.inherited = false;
                    routes.retireIfUnwanted(route);
                }
            });
        }
        link.incoming.holdDuring(walk);
    }

    private void add(ConsumerInfo info, boolean online, Origin origin) {
        String durableName = info.subscriptionName();
        boolean offlineBridge = !online && durableName != null && durableName.startsWith(DURABLE_PREFIX);
        int hops = Math.max(info.brokerPath().size(), offlineBridge ? 1 : 0);
        if (info.browser()
                || info.brokerPath().contains(link.local.id())
                || !BridgeFilter.allowsAnother(link.rules.consumerTtl(), hops)) {
            return;
        }
        if (byMember.size() >= MAX_REMOTE_CONSUMERS || routes.all().size() >= BridgeRouteTable.MAX_ROUTES) {
            routes.complain("ignores further consumers on " + link.peer.name() + ", which has too many");
            return;
        }
        Object consumer = durableName == null ? info.id() : new DurableKey(info.clientId(), durableName);
        boolean virtual = origin == Origin.VIRTUAL;
        Object member = virtual ? new VirtualKey(consumer) : consumer;
        // Where an offline bridge's demand came from is not known, so it may only keep a route, or it could circle.
        boolean mayCreate = online || (!link.rules.dynamicOnly() && !offlineBridge);
        // Each of the things that lead to a consumer is told of by itself.
        Set<BridgeRoute> joined = new LinkedHashSet<>(virtual ? byMember.getOrDefault(member, List.of()) : List.of());
        for (Destination destination : info.destination().parts()) {
            BridgeRoute route =
                    isHeard(destination) ? routeFor(demand(info, destination, origin), member, mayCreate) : null;
            if (route != null) {
                Selector wanted = wantedBy(info, destination);
                route.members.put(member, virtual ? unlessQueuedFor(consumer, wanted) : wanted);
                // Without conduit a subscription has one subscriber, and this is it.
                route.inherited &= link.rules.conduit();
                joined.add(route);
                if (online || !link.rules.dynamicOnly()) {
                    routes.activate(route);
                }
            }
        }
        leave(member, List.copyOf(joined));
    }

    private boolean isHeard(Destination destination) {
        String home = SystemQueues.homeOf(destination);
        if (home != null) {
            return link.peer.isWaybill()
                    && !SystemQueues.isOutbox(destination)
                    && !home.equals(link.local.name())
                    && !home.equals(link.peer.name());
        }
        boolean sentAnyway =
                !destination.isTopic() && DestinationPatterns.anyCovers(link.rules.staticallyIncluded(), destination);
        return !sentAnyway && BridgeFilter.carries(link.rules, destination);
    }

    /** The member now has only these routes. */
    private void leave(Object member, List<BridgeRoute> kept) {
        List<BridgeRoute> before = kept.isEmpty() ? byMember.remove(member) : byMember.put(member, kept);
        for (BridgeRoute route : Objects.requireNonNullElse(before, List.<BridgeRoute>of())) {
            if (!kept.contains(route)) {
                route.members.remove(member);
                routes.retireIfUnwanted(route);
            }
        }
    }

    private @Nullable BridgeRoute routeFor(RemoteDemand demand, Object member, boolean mayCreate) {
        Destination destination = demand.destination();
        Object key = demand.durableName();
        if (key == null) {
            // As in Classic, what the peer asks on behalf of further brokers keeps its own share of a queue.
            boolean merged = link.rules.conduit()
                    && (destination.isTopic() || demand.path().size() == 1);
            key = merged
                    ? new ConduitKey(destination, demand.selector(), demand.exclusive(), demand.path(), demand.origin())
                    : new OwnKey(member, destination);
        }
        BridgeRoute route = routes.find(key);
        if (route != null && !Objects.equals(route.demand.selector(), demand.selector())) {
            // The durable subscriber has changed its selector, which starts its subscription afresh.
            routes.remove(route);
            route = null;
        }
        return route == null && mayCreate ? routes.add(key, demand) : route;
    }

    private RemoteDemand demand(ConsumerInfo info, Destination destination, Origin origin) {
        List<String> path = Stream.concat(info.brokerPath().stream(), Stream.of(link.peer.id()))
                .toList();
        List<String> consumerIds = Stream.concat(info.networkConsumerPath().stream(), Stream.of(info.id()))
                .map(ConsumerId::toString)
                .toList();
        boolean conduit = link.rules.conduit();
        String durableName = info.subscriptionName() == null || destination.kind() != Destination.Kind.TOPIC
                ? null
                : DURABLE_PREFIX + link.local.name() + "_" + destination.name()
                        + (conduit ? "" : "_" + info.clientId() + "_" + info.subscriptionName());
        String selector = info.selector();
        boolean unselective = selector == null || selector.isBlank() || (conduit && destination.isTopic());
        return new RemoteDemand(
                destination,
                durableName,
                unselective ? null : selector,
                info.exclusive() && !destination.isTopic(),
                SystemQueues.homeOf(destination) != null ? -path.size() : priority(info.priority(), path),
                path,
                consumerIds,
                origin);
    }

    private int priority(int asked, List<String> path) {
        if (!link.rules.decreasePriority()) {
            return asked;
        }
        return Math.max(Byte.MIN_VALUE, REMOTE_PRIORITY - (path.size() > 1 ? path.size() + 1 : 0));
    }

    /** A message that this broker copies to the consumer's queue, and forwards from there, would otherwise come twice. */
    private Selector unlessQueuedFor(Object consumer, Selector wanted) {
        return (message, redeliveries) -> wanted.matches(message, redeliveries)
                && byMember.getOrDefault(consumer, List.of()).stream()
                        .noneMatch(route -> route.isForAQueue()
                                && route.isActive()
                                && link.local.engine().transfers().isCopiedTo(message, route.destination()));
    }

    /** A conduit to a topic has no selector of its own. Classic's consumers are not all known, so it gets everything. */
    private Selector wantedBy(ConsumerInfo info, Destination destination) {
        String selector = info.selector();
        boolean applies = link.peer.isWaybill() && link.rules.conduit() && destination.isTopic();
        if (!applies || selector == null || selector.isBlank()) {
            return BridgeRoute.EVERYTHING;
        }
        try {
            return link.local.selectors().compile(selector);
        } catch (IllegalArgumentException leftToThePeer) {
            return BridgeRoute.EVERYTHING;
        }
    }
}
