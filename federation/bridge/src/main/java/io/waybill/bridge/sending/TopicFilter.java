package io.waybill.bridge.sending;

import io.waybill.bridge.link.BridgeFilter;
import io.waybill.bridge.link.NetworkTopology;
import io.waybill.bridge.link.PeerLink;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.openwire.codec.BrokerPath;
import java.util.List;

/** Decides which of the topic messages that routes are given should cross. */
record TopicFilter(PeerLink link, BridgeRouteTable routes, NetworkTopology topology) {

    boolean passes(BridgeRoute route, Message message) {
        Destination topic = message.destination();
        List<String> visited = BrokerPath.of(message);
        if (visited.contains(link.peer.id()) || !BridgeFilter.allowsAnother(link.rules.messageTtl(), visited.size())) {
            return false;
        }
        if (route.destination().hasWildcard() && !BridgeFilter.carries(link.rules, topic)) {
            return false;
        }
        List<String> path = route.demand.path();
        if (path.size() > 1 && route.members.size() == 1 && topology.goesStraightToClassic(path.get(0), topic)) {
            return false;
        }
        // All of a conduit's routes pass the same messages, or one route's could overtake another's.
        return route.isWantedByAMember(message)
                || routes.byDestination().covering(topic).anyMatch(other -> other.isWantedByAMember(message));
    }

    /**
     * Whether the peer is to copy it to the queues of its virtual topics and composites too. The peer takes a message only
     * once, by whichever route comes first, so all routes must say the same.
     */
    boolean fansOut(Message message) {
        return (link.rules.virtualDemand() || !link.rules.staticallyIncluded().isEmpty())
                && routes.byDestination()
                        .covering(message.destination())
                        .anyMatch(route -> route.demand.origin() != RemoteDemand.Origin.CONSUMER
                                && route.isWantedByAMember(message));
    }

    /** Whether another route may be given the same message, although it is to cross only once. */
    boolean mayRepeat() {
        return link.rules.conduit() && routes.countForTopics() > 1;
    }
}
