package io.waybill.bridge.sending;

import io.waybill.bridge.link.DestinationIndex;
import io.waybill.bridge.link.NetworkTopology;
import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.SessionListener;
import io.waybill.core.engine.api.Walk;
import io.waybill.core.home.HomeReport;
import io.waybill.core.message.Destination;
import io.waybill.openwire.codec.PeerFrame;
import java.util.function.Supplier;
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
    private final HomeFilter homes;
    private final BridgeRouteTable routes;
    private final Forwarder forwarder;
    private final DemandTracker demands;
    private final @Nullable TransferSender transferSender;
    private @Nullable String trouble;

    /** Whether the peer may hold back messages that were sent to it as their home, which it no longer is. */
    private boolean mayHaveMissent;

    public OutboundBridge(PeerLink link, NetworkTopology topology, Supplier<@Nullable HomeReport> peersHomes)
            throws Refusal {
        this.link = link;
        String connectionId = link.local.newConnectionId();
        String clientId = PeerLink.senderClientId(link.connector(), link.peer.name(), link.local.name());
        client = link.connect(connectionId, clientId, this);
        localConsumers = new LocalConsumers(link);
        homes = new HomeFilter(link, peersHomes);
        routes = new BridgeRouteTable(link, client, connectionId, localConsumers, homes, this::delivered);
        transferSender =
                link.peer.isWaybill() ? new TransferSender(link, client, routes, localConsumers, this::forward) : null;
        forwarder = new Forwarder(link, client, new TopicFilter(link, routes, topology), transferSender);
        demands = new DemandTracker(link, client, clientId, routes, topology);
    }

    /** The peer is not heard until this broker's own consumers, and the subscriptions of earlier links, are known. */
    public void start() {
        Runnable release = link.incoming.hold();
        Walk walk = link.walk();
        localConsumers.start(walk);
        walk.then(() -> demands.start(() -> {
                    link.after(TICK_MS, this::tickRoutes);
                    if (transferSender != null) {
                        transferSender.start();
                        link.every(TICK_MS, transferSender::tick);
                    }
                    release.run();
                }))
                .start();
    }

    private void followHomes() {
        if (homes.update(trouble != null)) {
            mayHaveMissent = true;
            demands.homesChanged(homes.leadsToAHome());
        }
        if (mayHaveMissent && trouble != null && transferSender != null && transferSender.recallHeldBack()) {
            mayHaveMissent = false;
        }
    }

    private void tickRoutes() {
        followHomes();
        link.walk()
                .each(routes.all(), routes::tick)
                .then(() -> link.after(TICK_MS, this::tickRoutes))
                .start();
    }

    /** Returns false for a frame that is not meant for this half. */
    public boolean handle(PeerFrame frame) {
        if (frame instanceof PeerFrame.Response response) {
            forwarder.answered(response);
        } else if (frame instanceof PeerFrame.Advisory advice) {
            demands.advised(advice);
            if (client.isBusy()) {
                client.whenIdle(link.incoming.hold());
            }
        } else if (frame instanceof PeerFrame.DurableSubscriptions durables) {
            demands.listed(durables.subscriptions());
        } else if (frame instanceof PeerFrame.Progress progress && transferSender != null) {
            transferSender.progressed(progress);
        } else if (frame instanceof PeerFrame.Blocked blocked && transferSender != null) {
            transferSender.blocked(blocked);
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
    public DestinationIndex<?> served() {
        return routes.served();
    }

    public void wantedBack(Destination queue) {
        if (transferSender != null) {
            transferSender.wantedBack(queue);
        }
    }

    /**
     * Durable subscriptions stay, and go on collecting. A step that throws must not leave the rest undone, or the next
     * link would find this one's client in its way.
     */
    public void close(Runnable done) {
        link.run(forwarder::settleConfirmed);
        link.run(localConsumers::close);
        link.local
                .engine()
                .walk(Runnable::run)
                .each(routes.all(), route -> link.run(route::close))
                .then(() -> {
                    client.close();
                    client.disconnected();
                    whenIdle(() -> {
                        link.run(demands::close);
                        done.run();
                    });
                })
                .start();
    }

    /** The next link's first subscription would make the engine finish this client's end in one step. */
    private void whenIdle(Runnable action) {
        if (client.isBusy()) {
            client.whenIdle(() -> link.local.execute(action));
        } else {
            action.run();
        }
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
