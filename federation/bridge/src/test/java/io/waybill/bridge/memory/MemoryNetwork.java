package io.waybill.bridge.memory;

import io.waybill.config.BridgeRules;
import io.waybill.config.NetworkConnector;
import io.waybill.core.engine.Engine;
import io.waybill.core.engine.EngineSettings;
import io.waybill.core.port.Clock;
import io.waybill.openwire.codec.PeerFrame;
import io.waybill.openwire.transport.PeerSocket;
import io.waybill.security.Security;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;

/** Connects brokers by name. */
public final class MemoryNetwork {

    private final Map<String, MemoryEndpoint> listening = new HashMap<>();
    private final UnaryOperator<PeerFrame> onArrival;
    private long lastId;

    /** {@code onArrival} sees each frame that a broker is about to get, and may replace it. */
    public MemoryNetwork(UnaryOperator<PeerFrame> onArrival) {
        this.onArrival = onArrival;
    }

    /** A connector to the broker of that name, with the default delays. */
    public static NetworkConnector connector(String peerName, BridgeRules rules) {
        var address = new NetworkConnector.Address(peerName, 61616, false, false, 30_000);
        var peer = new NetworkConnector.Peer(List.of(address), 100, 3000);
        return new NetworkConnector("to-" + peerName, List.of(peer), null, null, rules);
    }

    /** Starts a broker's bridges. It takes the place of any earlier broker of that name. */
    public MemoryEndpoint join(
            EngineSettings settings,
            Engine engine,
            Executor engineThread,
            Clock clock,
            List<NetworkConnector> connectors) {
        var endpoint = new MemoryEndpoint(settings, engine, engineThread, clock, () -> new UUID(0, ++lastId));
        listening.put(settings.brokerName(), endpoint);
        endpoint.bridges.start(connectors, Security.NONE, (address, connected, failed) -> {
            MemoryEndpoint target = listening.get(address.host());
            if (target == null) {
                failed.accept("Connection refused");
            } else {
                connect(endpoint, connected, target);
            }
        });
        return endpoint;
    }

    /** The broker's process has died, and its ends of all connections with it. */
    public void leave(MemoryEndpoint endpoint) {
        listening.remove(endpoint.broker.name(), endpoint);
        endpoint.transports().forEach(MemoryTransport::cut);
    }

    private void connect(MemoryEndpoint from, PeerSocket.Listener connected, MemoryEndpoint to) {
        MemoryTransport dialled = from.newTransport(to, onArrival);
        MemoryTransport accepted = to.newTransport(from, onArrival);
        dialled.open(accepted, connected);
        accepted.open(dialled, to.bridges.acceptor());
        // An OpenWire listener greets every connection so.
        accepted.send(new PeerFrame.Hello(to.broker.id(), to.broker.name(), false, null));
        accepted.flush(null);
    }
}
