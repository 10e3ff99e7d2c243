package io.waybill.bridge.receiving;

import io.waybill.bridge.link.DestinationPatterns;
import io.waybill.bridge.link.NetworkTopology;
import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.api.BrokerEvent;
import io.waybill.core.engine.api.Demand;
import io.waybill.core.engine.api.Subscription;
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
import java.util.List;

/**
 * Tells the peer of this broker's consumers and temporary destinations, in the advisories that Classic's bridge reads.
 * They come straight from the engine, so a bridge works even where advisory topics are switched off, and one that
 * names a temporary destination is never overtaken by a request that names it too.
 */
final class DemandAdvertiser {

    private final PeerLink link;
    private final ConsumerId watcher;
    private final List<Destination> watched;
    private final NetworkTopology topology;
    private final Runnable stopWatching;
    private long sent;

    DemandAdvertiser(PeerLink link, ConsumerInfo watcher, NetworkTopology topology, boolean listsDurables) {
        this.link = link;
        this.watcher = watcher.id();
        this.watched = watcher.destination().parts();
        this.topology = topology;
        if (listsDurables) {
            link.send(new PeerFrame.DurableSubscriptions(link.local.name(), durables()));
        }
        stopWatching = link.watch(advisory -> {
            tellOfDestination(advisory);
            tellOfConsumer(advisory);
        });
    }

    void close() {
        stopWatching.run();
    }

    private List<ConsumerInfo> durables() {
        String forThePeer = "_" + link.peer.name() + "_inbound_" + link.local.name();
        List<ConsumerInfo> durables = new ArrayList<>();
        for (BacklogStatus kept : link.local.engine().inspector().subscriptions()) {
            String clientId = kept.clientId();
            if (kept.subscription() != null
                    && clientId != null
                    && !clientId.endsWith(forThePeer)
                    && mayBeSent(kept.destination())
                    && durables.size() < PeerFrame.DurableSubscriptions.MAX_SUBSCRIPTIONS) {
                String id = link.connectionId + ":0:" + durables.size();
                durables.add(describe(
                        clientId,
                        new Subscription(
                                id,
                                kept.destination(),
                                kept.subscription(),
                                kept.selector(),
                                0,
                                0,
                                false,
                                false,
                                false)));
            }
        }
        return durables;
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

    private boolean concernsPeer(Subscription subscription) {
        Demand demand = subscription.demand();
        if (demand != null && demand.brokerPath().contains(link.peer.id())) {
            return false;
        }
        Destination destination = subscription.destination();
        return SystemQueues.homeOf(destination) != null ? link.peer.isWaybill() : mayBeSent(destination);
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
