package io.waybill.bridge.sending;

import io.waybill.bridge.link.Link;
import io.waybill.bridge.link.Names;
import io.waybill.bridge.link.Reach;
import io.waybill.bridge.link.Surroundings;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.openwire.codec.BrokerPath;
import java.util.List;

/** Decides which of the topic messages that routes are given should cross. */
final class TopicFilter {
    private final Link link;
    private final Routes routes;
    private final Surroundings surroundings;

    TopicFilter(Link link, Routes routes, Surroundings surroundings) {
        this.link = link;
        this.routes = routes;
        this.surroundings = surroundings;
    }

    boolean passes(Route route, Message message) {
        Destination topic = message.destination();
        List<String> visited = BrokerPath.of(message);
        if (visited.contains(link.peer.id()) || !Reach.allowsAnother(link.rules.messageTtl(), visited.size())) {
            return false;
        }
        if (route.destination().hasWildcard() && !Reach.carries(link.rules, topic)) {
            return false;
        }
        List<String> path = route.want.path();
        if (path.size() > 1 && route.members.size() == 1 && surroundings.goesStraightToClassic(path.get(0), topic)) {
            return false;
        }
        // All of a conduit's routes pass the same messages, or one route's could overtake another's.
        return route.isWantedByAMember(message)
                || routes.forTopics().stream()
                        .anyMatch(
                                other -> Names.covers(other.destination(), topic) && other.isWantedByAMember(message));
    }

    /** Whether another route may be given the same message, although it is to cross only once. */
    boolean mayRepeat() {
        return link.rules.conduit() && routes.forTopics().size() > 1;
    }
}
