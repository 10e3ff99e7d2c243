package io.waybill.bridge.sending;

import io.waybill.bridge.link.NetworkTopology;
import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.SessionListener;
import io.waybill.core.message.Destination;
import io.waybill.openwire.codec.PeerFrame;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The half of a bridge that sends. It is a client of this broker, with a consumer for each {@link BridgeRoute}.
 *
 * <p>{@link DemandTracker} turns the peer's advisories into routes, {@link Forwarder} sends what the engine delivers to them,
 * and towards a Waybill broker {@link TransferSender} sees each queue message to its end.
 */
public final class OutboundBridge implements SessionListener {

    private static final long TICK_MS = 100;

    private final PeerLink link;
    private final Session client;
    private final LocalConsumers localConsumers;
    private final BridgeRouteTable routes;
    private final Forwarder forwarder;
    private final DemandTracker demands;
    private final @Nullable TransferSender transferSender;
    private @Nullable String trouble;

    public OutboundBridge(PeerLink link, NetworkTopology topology) throws Refusal {
        this.link = link;
        String connectionId = link.local.newConnectionId();
        String clientId = PeerLink.senderClientId(link.connector(), link.peer.name(), link.local.name());
        client = link.connect(connectionId, clientId, this);
        localConsumers = new LocalConsumers(link);
        routes = new BridgeRouteTable(link, client, connectionId, localConsumers, this::delivered);
        transferSender =
                link.peer.isWaybill() ? new TransferSender(link, client, routes, localConsumers, this::forward) : null;
        forwarder = new Forwarder(link, client, new TopicFilter(link, routes, topology), transferSender);
        demands = new DemandTracker(link, client, clientId, routes, topology);
    }

    public void start() {
        demands.start();
        if (transferSender != null) {
            transferSender.start();
        }
        link.every(TICK_MS, () -> {
            routes.tick();
            if (transferSender != null) {
                transferSender.tick();
            }
        });
    }

    /** Returns false for a frame that is not meant for this half. */
    public boolean handle(PeerFrame frame) {
        if (frame instanceof PeerFrame.Response response) {
            forwarder.answered(response);
        } else if (frame instanceof PeerFrame.Advisory advice) {
            demands.advised(advice);
        } else if (frame instanceof PeerFrame.DurableSubscriptions durables) {
            demands.listed(durables.subscriptions());
        } else if (frame instanceof PeerFrame.Progress progress && transferSender != null) {
            transferSender.progressed(progress);
        } else if (frame instanceof PeerFrame.Verdict verdict && transferSender != null) {
            transferSender.decided(verdict);
        } else if (frame instanceof PeerFrame.Trouble told) {
            troubled(told.reason());
        } else {
            return false;
        }
        return true;
    }

    /** A run of frames has been handled. */
    public void endOfFrames() {
        forwarder.settleConfirmed();
    }

    private void troubled(@Nullable String reason) {
        if (reason != null) {
            link.counters.failed(link.peer.name() + " is not taking messages: " + reason);
        }
        trouble = reason == null ? null : link.counters.lastError();
    }

    /** Why the peer is holding messages back, if it is. */
    public @Nullable String trouble() {
        return trouble;
    }

    /** Whether messages can flow: with a Waybill broker, only once the last link's transfers are reconciled. */
    public boolean isReady() {
        return transferSender == null || transferSender.isReconciled();
    }

    /** What it consumes from, once for each of its subscriptions. */
    public List<Destination> served() {
        return routes.all().stream()
                .filter(route -> route.isActive() && !route.isForRemotePoints())
                .map(BridgeRoute::destination)
                .toList();
    }

    public void wantedBack(Destination queue) {
        if (transferSender != null) {
            transferSender.wantedBack(queue);
        }
    }

    /** A step that throws must not leave the rest undone, or the next link would find this one's client in its way. */
    public void close() {
        link.run(forwarder::settleConfirmed);
        link.run(localConsumers::close);
        link.run(routes::closeAll);
        client.close();
        client.disconnected();
        link.run(demands::close);
    }

    private void delivered(RoutedMessage routed) {
        forwarder.add(routed);
    }

    private void forward() {
        forwarder.forward();
    }

    @Override
    public void flush(long messageBytes) {
        forwarder.forwardSoon(messageBytes);
    }

    @Override
    public void reading(boolean on) {
        // This client sends the engine no messages, so it is never held back.
    }

    @Override
    public void disconnect(String reason) {
        link.fail(reason);
    }
}
