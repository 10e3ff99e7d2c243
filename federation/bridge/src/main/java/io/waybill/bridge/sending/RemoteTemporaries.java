package io.waybill.bridge.sending;

import io.waybill.bridge.link.BridgeFilter;
import io.waybill.bridge.link.NetworkTopology;
import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.message.Destination;
import io.waybill.openwire.codec.Command.DestinationInfo;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Keeps a stand-in here for each of the peer's temporary destinations, so that a reply can be sent to it. */
final class RemoteTemporaries {
    private final PeerLink link;
    private final Session client;
    private final BridgeRouteTable routes;
    private final NetworkTopology topology;

    /** The engine limits how many a client may own. */
    private final Set<Destination> owned = new HashSet<>();

    RemoteTemporaries(PeerLink link, Session client, BridgeRouteTable routes, NetworkTopology topology) {
        this.link = link;
        this.client = client;
        this.routes = routes;
        this.topology = topology;
    }

    void changed(DestinationInfo info) {
        Destination temporary = info.destination();
        List<String> path = info.brokerPath();
        if (!temporary.isTemporary() || !link.rules.temporaries() || path.contains(link.local.id())) {
            return;
        }
        try {
            if (info.remove()) {
                remove(temporary);
            } else if (BridgeFilter.allowsAnother(link.rules.consumerTtl(), path.size())) {
                create(temporary, path);
            }
        } catch (Refusal refusal) {
            routes.complain("cannot mirror " + temporary + ": " + refusal.getMessage());
        }
    }

    private void create(Destination temporary, List<String> path) throws Refusal {
        if (!topology.adopt(
                temporary,
                Stream.concat(path.stream(), Stream.of(link.peer.id())).toList())) {
            return;
        }
        try {
            client.createTemporary(temporary);
            owned.add(temporary);
        } catch (Refusal refusal) {
            topology.release(temporary);
            throw refusal;
        }
    }

    private void remove(Destination temporary) throws Refusal {
        if (!owned.contains(temporary)) {
            return;
        }
        routes.byDestination().at(temporary).toList().forEach(routes::remove);
        client.deleteTemporary(temporary);
        owned.remove(temporary);
        topology.release(temporary);
    }

    /** The client has ended, and its temporary destinations with it. */
    void close() {
        owned.forEach(topology::release);
    }
}
