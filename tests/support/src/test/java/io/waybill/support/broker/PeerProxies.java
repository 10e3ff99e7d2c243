package io.waybill.support.broker;

import io.waybill.support.network.LinkProxy;
import io.waybill.support.process.Prerequisites;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The network between a cluster's nodes: a {@link LinkProxy} from each to each other. All nodes must list the same addresses,
 * so these are host names, and each JVM has a hosts file of its own that leads them to its links.
 */
final class PeerProxies implements AutoCloseable {
    private record Way(NodeFixture from, NodeFixture to) {}

    private final Map<Way, LinkProxy> links = new HashMap<>();

    PeerProxies(List<NodeFixture> members) throws IOException {
        for (NodeFixture from : members) {
            List<String> hosts = new ArrayList<>();
            hosts.add("127.0.0.1 localhost " + from.host() + " "
                    + InetAddress.getLocalHost().getHostName());
            for (NodeFixture to : members) {
                if (to != from) {
                    String address = "127.0." + (members.indexOf(from) + 1) + "." + (members.indexOf(to) + 1);
                    links.put(new Way(from, to), open(address, to));
                    hosts.add(address + " " + to.host());
                }
            }
            from.resolveBy(String.join("\n", hosts) + "\n");
        }
    }

    /** Nothing that one says reaches the other, whoever dialled. No connection is closed. */
    void block(NodeFixture from, NodeFixture to) {
        links.get(new Way(from, to)).holdRequests();
        links.get(new Way(to, from)).holdReplies();
    }

    void deliverWhatWasBlocked() {
        links.values().forEach(LinkProxy::release);
    }

    void dropWhatWasBlocked() {
        links.values().stream().filter(LinkProxy::isHolding).forEach(LinkProxy::cut);
    }

    @Override
    public void close() throws IOException {
        for (LinkProxy link : links.values()) {
            link.close();
        }
    }

    private static LinkProxy open(String address, NodeFixture to) throws IOException {
        try {
            return new LinkProxy(new InetSocketAddress(address, to.peerPort()), to.peerPort());
        } catch (BindException e) {
            throw Prerequisites.missing("all of 127.0.0.0/8 on loopback, as on Linux: " + e);
        }
    }
}
