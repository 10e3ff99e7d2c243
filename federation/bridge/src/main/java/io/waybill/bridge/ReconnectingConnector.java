package io.waybill.bridge;

import io.waybill.bridge.link.LocalBroker;
import io.waybill.bridge.link.PeerLink;
import io.waybill.bridge.link.RemoteBroker;
import io.waybill.config.NetworkConnector;
import io.waybill.config.NetworkConnector.Address;
import io.waybill.core.port.Rights;
import io.waybill.openwire.codec.PeerFrame;
import io.waybill.openwire.codec.PeerFrame.Hello;
import io.waybill.openwire.codec.WireFormat;
import io.waybill.openwire.transport.PeerTransport;
import io.waybill.security.Secret;
import io.waybill.transport.SocketListener;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps a link to one peer. Every attempt ends in a failure to connect or a closed socket, and both start the next. */
final class ReconnectingConnector {
    private static final long MAX_HANDSHAKE_MS = 15_000;

    /** A link that was up for this long has ended a run of failures. */
    private static final long STEADY_MS = 1000;

    private final LocalBroker host;
    private final BridgeRegistry bridges;
    private final NetworkConnector connector;
    private final Rights rights;
    private final NetworkConnector.Peer peer;
    private final PeerSockets outlet;
    private final Bridge bridge;
    private int next;
    private long delayMs;

    ReconnectingConnector(
            LocalBroker host,
            BridgeRegistry bridges,
            NetworkConnector connector,
            Rights rights,
            NetworkConnector.Peer peer,
            PeerSockets outlet) {
        this.host = host;
        this.bridges = bridges;
        this.connector = connector;
        this.rights = rights;
        this.peer = peer;
        this.outlet = outlet;
        delayMs = peer.firstDelayMs();
        bridge =
                new Bridge(connector.name(), true, peer.addresses().get(0).toString(), connector.rules(), host.clock());
        bridges.add(bridge);
    }

    void dial() {
        if (bridges.isStopping()) {
            return;
        }
        Address address = peer.addresses().get(next);
        bridge.address = address.toString();
        outlet.connect(
                address,
                wire -> connected(wire, address),
                reason -> host.thread().execute(() -> {
                    bridge.wentDown(reason);
                    again(false);
                }));
    }

    private Attempt connected(PeerTransport wire, Address address) {
        var attempt = new Attempt(wire);
        long limitMs =
                address.inactivityMs() == 0 ? MAX_HANDSHAKE_MS : Math.min(MAX_HANDSHAKE_MS, address.inactivityMs());
        host.timer().after(limitMs, () -> attempt.giveUp("no handshake came within " + limitMs + " ms"));
        return attempt;
    }

    /** The addresses of a list are tried one after the other, and the pause grows only after a whole round. */
    private void again(boolean wasSteady) {
        next = wasSteady ? 0 : (next + 1) % peer.addresses().size();
        if (wasSteady) {
            delayMs = peer.firstDelayMs();
        }
        host.timer().after(next == 0 ? delayMs : 0, this::dial);
        if (next == 0) {
            delayMs = Math.min(peer.maxDelayMs(), 2 * delayMs);
        }
    }

    /** One socket: it waits for the peer to introduce itself, and then belongs to a session. */
    private final class Attempt implements SocketListener<PeerFrame> {
        private final PeerTransport wire;
        private @Nullable BridgeSession session;
        private long startedAtMs;
        private boolean over;

        Attempt(PeerTransport wire) {
            this.wire = wire;
        }

        @Override
        public void received(List<PeerFrame> frames) {
            if (session != null) {
                session.received(frames);
                return;
            }
            for (int i = 0; i < frames.size() && !over; i++) {
                if (frames.get(i) instanceof Hello hello) {
                    greet(hello);
                    received(frames.subList(i + 1, frames.size()));
                    return;
                }
            }
        }

        private void greet(Hello hello) {
            WireFormat.Provider provider = wire.provider();
            var other = new RemoteBroker(
                    hello.brokerId(), hello.brokerName(), provider.isWaybill(), provider.maxFrameBytes());
            PeerTransfersId account = bridges.accountFor(true, connector.name(), other);
            Bridge twin = bridges.with(account);
            if (bridges.isStopping() || other.id().equals(host.id())) {
                giveUp("that address is this broker's own");
            } else if (twin != null && twin.session != null) {
                giveUp("the same broker is already bridged at " + twin.address);
            } else {
                if (twin != null) {
                    twin.account = null;
                }
                bridge.account = account;
                open(other, account);
            }
        }

        private void open(RemoteBroker other, PeerTransfersId account) {
            Secret password = connector.password();
            var login = new BridgeCredentials(connector.user(), password == null ? null : password.reveal());
            boolean classicLogsInAgain = connector.rules().duplex() && !other.isWaybill();
            String properties = ConnectorProperties.write(
                    connector.name(),
                    host.name(),
                    connector.rules(),
                    classicLogsInAgain ? login : BridgeCredentials.NONE);
            wire.send(new Hello(host.id(), host.name(), connector.rules().duplex(), properties));
            String user = rights == Rights.ALL ? null : connector.user();
            var terms = new PeerLink.Terms(connector.name(), other, connector.rules(), account.text(), user, rights);

            startedAtMs = host.clock().elapsedMs();
            session = new BridgeSession(host, bridges, bridge, terms, wire);
            session.start(login, other.isWaybill());
        }

        void giveUp(String reason) {
            if (session == null && !over) {
                over = true;
                wire.close();
                if (!bridges.isStopping()) {
                    bridge.wentDown(reason);
                }
            }
        }

        @Override
        public void disconnected() {
            if (session == null) {
                giveUp(Objects.requireNonNullElse(wire.fault(), "the connection was closed during the handshake"));
                again(false);
            } else {
                session.disconnected();
                again(session.wasUp() && host.clock().elapsedMs() - startedAtMs >= STEADY_MS);
            }
        }
    }
}
