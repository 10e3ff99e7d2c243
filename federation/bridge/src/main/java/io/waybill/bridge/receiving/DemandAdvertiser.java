package io.waybill.bridge.receiving;

import io.waybill.bridge.link.DestinationPatterns;
import io.waybill.bridge.link.NetworkTopology;
import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.api.BrokerEvent;
import io.waybill.core.engine.api.Demand;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.api.Walk;
import io.waybill.core.message.Destination;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.port.Rights;
import io.waybill.core.status.BacklogStatus;
import io.waybill.openwire.codec.Command;
import io.waybill.openwire.codec.Command.ConsumerInfo;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.PeerFrame;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells the peer of this broker's consumers and temporary destinations, in the advisories that Classic's bridge reads.
 * They come straight from the engine, so a bridge works even where advisory topics are switched off, and one that
 * names a temporary destination is never overtaken by a request that names it too.
 */
final class DemandAdvertiser {

    /** A bridge puts its own in its place. */
    private static final int SOURCE_PREFETCH = 1000;

    private record DurableKey(String clientId, String name) {}

    private final PeerLink link;
    private final ConsumerId watcher;
    private final List<Destination> watched;
    private final NetworkTopology topology;
    private final VirtualDemandAdvertiser virtual;
    private Runnable stopWatching = () -> {};
    private long listed;
    private long sent;

    DemandAdvertiser(PeerLink link, ConsumerInfo watcher, NetworkTopology topology) {
        this.link = link;
        this.watcher = watcher.id();
        this.watched = watcher.destination().parts();
        this.topology = topology;
        virtual = new VirtualDemandAdvertiser(link, this::tellOfSource);
    }

    /** The peer is not heard until it has been told of all that is there, so no route of its making can start earlier. */
    void start(boolean listsDurables) {
        Runnable release = link.incoming.hold();
        if (listsDurables) {
            listDurables(() -> advertise(release));
        } else {
            advertise(release);
        }
    }

    void close() {
        virtual.close();
        stopWatching.run();
    }

    private void advertise(Runnable done) {
        Walk walk = link.walk();
        stopWatching = link.watch(
                advisory -> {
                    tellOfDestination(advisory);
                    tellOfConsumer(advisory);
                },
                walk);
        if (DestinationPatterns.anyOverlaps(watched, DestinationPatterns.VIRTUAL_DEMAND)) {
            virtual.start(walk);
        }
        walk.then(done).start();
    }

    /** The peer takes the list for whole, so it is brought up to date with what has changed while it was being made. */
    private void listDurables(Runnable done) {
        Map<DurableKey, ConsumerInfo> durables = new LinkedHashMap<>();
        List<DurableKey> changes = new ArrayList<>();
        stopWatching = link.watch(event -> {
            if (event instanceof BrokerEvent.Unsubscribed ended) {
                changes.add(new DurableKey(ended.clientId(), ended.name()));
            } else if (event instanceof BrokerEvent.ConsumerAdded added
                    && added.subscription().durableName() != null) {
                changes.add(new DurableKey(
                        added.subscription().owner(added.client()),
                        added.subscription().durableName()));
            }
        });
        link.local
                .engine()
                .inspector()
                .subscriptions(all -> link.walk()
                        .each(all, kept -> list(durables, kept.clientId(), kept.subscription()))
                        .then(() -> sendWhenUpToDate(durables, changes, done))
                        .start());
    }

    private void sendWhenUpToDate(Map<DurableKey, ConsumerInfo> durables, List<DurableKey> changes, Runnable done) {
        if (changes.isEmpty()) {
            stopWatching.run();
            link.send(new PeerFrame.DurableSubscriptions(
                    link.local.name(),
                    durables.values().stream()
                            .limit(PeerFrame.DurableSubscriptions.MAX_SUBSCRIPTIONS)
                            .toList()));
            done.run();
            return;
        }
        Walk walk = link.walk().each(changes, key -> list(durables, key.clientId(), key.name()));
        changes.clear();
        walk.then(() -> sendWhenUpToDate(durables, changes, done)).start();
    }

    /** Lists the subscription of that name as it is now, or takes it off the list. */
    private void list(Map<DurableKey, ConsumerInfo> durables, @Nullable String clientId, @Nullable String name) {
        if (clientId == null
                || name == null
                || clientId.endsWith("_" + link.peer.name() + "_inbound_" + link.local.name())) {
            return;
        }
        var key = new DurableKey(clientId, name);
        BacklogStatus kept = link.local.engine().inspector().subscription(clientId, name);
        if (kept == null || !mayBeSent(kept.destination())) {
            durables.remove(key);
            return;
        }
        String id = link.connectionId + ":0:" + listed++;
        durables.put(
                key,
                describe(
                        clientId,
                        new Subscription(id, kept.destination(), name, kept.selector(), 0, 0, false, false, false)));
    }

    private void tellOfDestination(BrokerEvent advisory) {
        if (advisory instanceof BrokerEvent.DestinationAdded added) {
            tellOfTemporary(added.destination(), false);
        } else if (advisory instanceof BrokerEvent.DestinationRemoved removed) {
            tellOfTemporary(removed.destination(), true);
        }
    }

    private void tellOfTemporary(Destination destination, boolean removed) {
        List<String> path = topology.pathOf(destination);
        if (destination.isTemporary() && !path.contains(link.peer.id())) {
            tell(kind(destination), new Command.DestinationInfo(link.connectionId, destination, removed, path));
        }
    }

    private void tellOfConsumer(BrokerEvent advisory) {
        if (advisory instanceof BrokerEvent.ConsumerAdded added && concernsPeer(added.subscription())) {
            tellOf(
                    added.subscription().destination(),
                    describe(added.subscription().owner(added.client()), added.subscription()));
        } else if (advisory instanceof BrokerEvent.ConsumerRemoved removed && concernsPeer(removed.subscription())) {
            ConsumerId id = ConsumerId.parse(removed.subscription().consumerId());
            tellOf(removed.subscription().destination(), new Command.RemoveInfo(id, Command.RemoveInfo.UNKNOWN));
        } else if (advisory instanceof BrokerEvent.Unsubscribed ended && mayBeSent(ended.destination())) {
            tellOf(ended.destination(), new Command.RemoveSubscriptionInfo(ended.clientId(), ended.name()));
        }
    }

    /** It asks with no selector, since a queue is to collect what its present consumers leave too. */
    private void tellOfSource(Destination source, String consumerId, @Nullable Demand demand, boolean wanted) {
        if (mayBeSent(source) && !isPeersOwn(demand)) {
            var asked = new Subscription(consumerId, source, null, null, SOURCE_PREFETCH, 0, false, false, false);
            tell(
                    "VirtualDestination.Consumer." + kind(source) + "." + source.name(),
                    wanted
                            ? describe(link.connectionId, demand == null ? asked : asked.withDemand(demand))
                            : new Command.RemoveInfo(ConsumerId.parse(consumerId), Command.RemoveInfo.UNKNOWN));
        }
    }

    private boolean isPeersOwn(@Nullable Demand demand) {
        return demand != null && demand.brokerPath().contains(link.peer.id());
    }

    private boolean concernsPeer(Subscription subscription) {
        if (isPeersOwn(subscription.demand())) {
            return false;
        }
        Destination destination = subscription.destination();
        return SystemQueues.homeOf(destination) != null
                ? link.peer.isWaybill() && !SystemQueues.isOutbox(destination)
                : mayBeSent(destination);
    }

    /** The peer is not asked for what it would be refused. What a pattern will match is not known yet. */
    private boolean mayBeSent(Destination destination) {
        return !DestinationPatterns.isAdvisory(destination)
                && !SystemQueues.includes(destination)
                && destination.parts().stream()
                        .anyMatch(part -> part.hasWildcard() || link.rights().allows(Rights.Right.WRITE, part));
    }

    private static ConsumerInfo describe(String clientId, Subscription subscription) {
        Demand demand = subscription.demand();
        return new ConsumerInfo(
                ConsumerId.parse(subscription.consumerId()),
                subscription.destination(),
                subscription.prefetch(),
                subscription.selector(),
                subscription.durableName(),
                false,
                false,
                subscription.exclusive(),
                false,
                subscription.priority(),
                clientId,
                demand == null ? List.of() : demand.brokerPath(),
                demand == null
                        ? List.of()
                        : demand.consumerIds().stream().map(ConsumerId::parse).toList());
    }

    private void tellOf(Destination consumed, Command news) {
        for (Destination part : consumed.parts()) {
            if (tell("Consumer." + kind(part) + "." + part.name(), news)) {
                return;
            }
        }
    }

    /** Returns whether the peer watches that topic. */
    private boolean tell(String name, Command news) {
        Destination topic = Destination.topic(DestinationPatterns.ADVISORIES + name);
        boolean watches = DestinationPatterns.anyOverlaps(watched, topic);
        if (watches) {
            link.send(new PeerFrame.Advisory(watcher, topic, new MessageId(link.connectionId + ":0:0", ++sent), news));
        }
        return watches;
    }

    private static String kind(Destination destination) {
        return (destination.isTemporary() ? "Temp" : "") + (destination.isTopic() ? "Topic" : "Queue");
    }
}
