package io.waybill.server.broker;

import io.netty.channel.Channel;
import io.waybill.cluster.ClusterNode;
import io.waybill.cluster.NodeLink;
import io.waybill.config.ClusterConfig;
import io.waybill.core.text.OneLine;
import io.waybill.http.HttpServer;
import io.waybill.transport.relay.RelayChannel;
import io.waybill.transport.relay.RelayLink;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a node's {@link RelayLink}s, at either end, on the links that the cluster's port carries. It outlasts its engines. */
final class RelayLinks implements RelayLink.Listeners {
    private static final Logger LOG = LoggerFactory.getLogger(RelayLinks.class);
    private static final String HTTP = "http #";

    /** For a follower's own listeners too. It has no engine, so nothing waits for a log. */
    final SocketRuntime sockets = new SocketRuntime("waybill-relay", Runnable::run);

    private final long silenceMs;
    private final Supplier<@Nullable NodeReplica> replica;
    private final Map<String, HttpServer> httpListeners = new ConcurrentHashMap<>();
    private final Set<RelayLink> open = ConcurrentHashMap.newKeySet();
    private volatile @Nullable String lastMissing;
    private volatile boolean started;

    RelayLinks(ClusterConfig cluster, Supplier<@Nullable NodeReplica> replica) {
        // By then Raft has given up on a silent leader too.
        this.silenceMs = 2 * cluster.electionTimeoutMs();
        this.replica = replica;
    }

    /** The API's listener is the first, and those of flows follow in the order of the configuration. */
    static String httpListener(int place) {
        return HTTP + place;
    }

    static boolean isHttp(String listener) {
        return listener.startsWith(HTTP);
    }

    void serve(String listener, HttpServer server) {
        httpListeners.put(listener, server);
    }

    /** All its HTTP listeners are open. */
    void start() {
        started = true;
    }

    @Nullable
    RelayLink dial(ClusterNode node, String leader) {
        RelayLink link = newLink(leader, null);
        NodeLink wire = node.relayTo(leader, inboundOf(link));
        if (wire == null) {
            link.end("it no longer leads");
            return null;
        }
        link.start(outboundOf(wire));
        return link;
    }

    NodeLink answer(String follower, NodeLink toFollower) {
        RelayLink link = newLink(follower, this);
        link.start(outboundOf(toFollower));
        return inboundOf(link);
    }

    @Override
    public boolean areOpen() {
        NodeReplica current = replica.get();
        return started && current != null && current.served() != null;
    }

    @Override
    public void accept(String listener, RelayChannel client) {
        HttpServer http = httpListeners.get(listener);
        NodeReplica current = replica.get();
        Channel socket =
                http != null ? http.socketFor(client) : current == null ? null : current.socketNamed(listener, client);
        if (socket != null || !areOpen()) {
            client.giveTo(socket);
            return;
        }
        if (!listener.equals(lastMissing)) {
            lastMissing = listener;
            LOG.warn(
                    "Turned away {}, as this node has no listener like the one at {} ({}). Give every node the same listeners",
                    client.remoteAddress(),
                    client.localAddress(),
                    OneLine.of(listener));
        }
        client.turnAway();
    }

    void close() {
        open.forEach(link -> link.end("a node is stopping"));
        sockets.close();
    }

    private RelayLink newLink(String peer, RelayLink.@Nullable Listeners listeners) {
        RelayLink link = new RelayLink(peer, sockets.engineLoop(), silenceMs, listeners);
        open.add(link);
        var unused = link.ended().thenRun(() -> open.remove(link));
        return link;
    }

    private static NodeLink inboundOf(RelayLink link) {
        return new NodeLink() {
            @Override
            public void send(byte[] message) {
                link.received(message);
            }

            @Override
            public void close(String cause) {
                link.end(cause);
            }
        };
    }

    private static RelayLink.Wire outboundOf(NodeLink wire) {
        return new RelayLink.Wire() {
            @Override
            public void send(byte[] message) {
                wire.send(message);
            }

            @Override
            public void close(String cause) {
                wire.close(cause);
            }
        };
    }
}
