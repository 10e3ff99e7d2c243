package io.waybill.bridge;

import io.waybill.bridge.link.LocalBroker;
import io.waybill.bridge.link.PeerLink;
import io.waybill.bridge.link.RemoteBroker;
import io.waybill.core.port.Rights;
import io.waybill.core.text.OneLine;
import io.waybill.openwire.codec.Command.ConnectionInfo;
import io.waybill.openwire.codec.PeerFrame;
import io.waybill.openwire.codec.PeerFrame.Hello;
import io.waybill.openwire.codec.RemoteError;
import io.waybill.openwire.transport.PeerTransport;
import io.waybill.security.Identity;
import io.waybill.transport.SocketListener;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Admits a broker that has dialled in, if its user may relay. Nothing that it sends has any effect before that. */
final class BridgeAcceptor implements SocketListener<PeerFrame> {

    private static final Logger LOG = LoggerFactory.getLogger(BridgeAcceptor.class);

    private final LocalBroker local;
    private final BridgeRegistry bridges;
    private final PeerTransport transport;
    private @Nullable Hello hello;
    private @Nullable BridgeSession session;
    private boolean turnedAway;

    BridgeAcceptor(LocalBroker local, BridgeRegistry bridges, PeerTransport transport) {
        this.local = local;
        this.bridges = bridges;
        this.transport = transport;
    }

    @Override
    public void received(List<PeerFrame> frames) {
        int next = 0;
        while (session == null && !turnedAway && next < frames.size()) {
            introduce(frames.get(next++));
        }
        if (session != null) {
            session.received(frames.subList(next, frames.size()));
        }
    }

    private void introduce(PeerFrame frame) {
        if (hello == null && frame instanceof Hello first) {
            hello = first;
        } else if (hello != null
                && frame instanceof PeerFrame.ClientCommand ordinary
                && ordinary.request().command() instanceof ConnectionInfo info) {
            check(hello, transport.identity(info.userName()));
        } else {
            turnAway("A bridge must send ConnectionInfo after BrokerInfo");
        }
    }

    private void check(Hello from, Identity identity) {
        Rights rights = identity.relayRights().orElse(null);
        if (rights == null) {
            turnAway("User " + identity.user()
                    + " is not authorized to open a network bridge: it is in no group of security.relay");
        } else if (from.brokerId().equals(local.id())) {
            turnAway("The bridge comes from a broker with this broker's own id");
        } else if (bridges.isStopping()) {
            turnAway("The broker is stopping");
        } else {
            admit(from, identity.user(), rights);
        }
    }

    private void admit(Hello from, @Nullable String user, Rights rights) {
        ConnectorProperties announced;
        try {
            announced = ConnectorProperties.read(from);
        } catch (IllegalArgumentException e) {
            turnAway("The bridge's properties cannot be read: " + e.getMessage());
            return;
        }
        if (!rights.vouchesForSenders()) {
            LOG.warn(
                    "Messages from the broker {} get its bridge's user, {}, as their JMSXUserID. To keep their own, name one of that user's groups in security.relay",
                    OneLine.of(from.brokerName()),
                    user);
        }
        RemoteBroker peer = announced.peer();
        PeerTransfersId transfersId = bridges.transfersIdFor(false, announced.connector(), peer);
        Bridge bridge = bridges.inbound(transfersId, transport.remoteAddress(), announced.rules());
        var terms =
                new PeerLink.Terms(announced.connector(), peer, announced.rules(), transfersId.text(), user, rights);
        session = new BridgeSession(local, bridges, bridge, terms, transport);
        session.start(announced.login(), announced.wantsDurables());
    }

    private void turnAway(String reason) {
        turnedAway = true;
        transport.send(new PeerFrame.Fatal(RemoteError.denial(reason)));
        transport.turnAway(reason);
    }

    @Override
    public void disconnected() {
        if (session != null) {
            session.disconnected();
        }
    }
}
