package io.waybill.bridge.link;

import io.waybill.config.BridgeRules;
import io.waybill.core.engine.api.BrokerEvent;
import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.SessionListener;
import io.waybill.core.engine.api.TaskOwner;
import io.waybill.core.engine.api.Walk;
import io.waybill.core.port.Rights;
import io.waybill.core.port.Selector;
import io.waybill.openwire.codec.PeerFrame;
import io.waybill.openwire.transport.PeerTransport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a peer, from the handshake until it breaks. Nothing that was scheduled through it runs after. It
 * owns all that is done for that peer, so an exception there breaks only this link.
 */
public final class PeerLink implements TaskOwner {

    /**
     * What the handshake has settled.
     *
     * @param transfersId names this bridge's transfers, and is the same for each of its links
     * @param user who the peer acts as on this broker
     */
    public record Terms(
            String connector,
            RemoteBroker peer,
            BridgeRules rules,
            String transfersId,
            @Nullable String user,
            Rights rights) {}

    public final LocalBroker local;
    public final RemoteBroker peer;
    public final BridgeRules rules;
    public final BridgeCounters counters;
    public final IncomingFrames incoming;

    /** This broker's connection on the peer, in OpenWire's terms. */
    public final String connectionId;

    private final Terms terms;
    private final PeerTransport transport;
    private final Consumer<String> onFailure;
    private boolean open = true;
    private boolean failed;
    private boolean closed;
    private boolean flushDue;

    public PeerLink(
            LocalBroker local,
            Terms terms,
            PeerTransport transport,
            BridgeCounters counters,
            Consumer<String> onFailure) {
        this.local = local;
        this.terms = terms;
        this.transport = transport;
        this.counters = counters;
        this.onFailure = onFailure;
        peer = terms.peer;
        rules = terms.rules;
        connectionId = local.newConnectionId();
        incoming = new IncomingFrames(this, transport);
    }

    /** Classic's name for the client that takes messages for a peer. Durable subscriptions are kept under it. */
    public static String senderClientId(String connector, String peerName, String localName) {
        return connector + "_" + peerName + "_inbound_" + localName;
    }

    /** Classic's name for the client through which a broker's messages come in. */
    public static String receiverClientId(String connector, String senderName) {
        return connector + "_" + senderName + "_outbound";
    }

    public String connector() {
        return terms.connector;
    }

    public String transfersId() {
        return terms.transfersId;
    }

    public Rights rights() {
        return terms.rights;
    }

    /** Each half of the bridge is a client of this broker. */
    public Session connect(String id, String clientId, SessionListener half) throws Refusal {
        Session session = local.engine()
                .connect(new ClientInfo(id, clientId, terms.user, transport.remoteAddress(), terms.rights), half);
        session.ownedBy(this);
        return session;
    }

    /** For long work, which ends with the link. */
    public Walk walk() {
        return local.engine().walk(this::runWhileOpen);
    }

    /** As {@link io.waybill.core.engine.Engine#watch(Consumer, Walk)}. */
    public Runnable watch(Consumer<BrokerEvent> watcher, Walk catchingUp) {
        return local.engine().watch(event -> runWhileOpen(() -> watcher.accept(event)), catchingUp);
    }

    /** As {@link io.waybill.core.engine.Engine#watch(Consumer)}. */
    public Runnable watch(Consumer<BrokerEvent> watcher) {
        return local.engine().watch(event -> runWhileOpen(() -> watcher.accept(event)));
    }

    /** For a filter that the engine asks as it dispatches. If it throws, the message stays. */
    public Selector guarded(Selector filter) {
        return (message, redeliveries) -> {
            try {
                return filter.matches(message, redeliveries);
            } catch (RuntimeException e) {
                contain(e);
                return false;
            }
        };
    }

    /** All that is sent before the engine's next turn leaves in one write. */
    public void send(PeerFrame frame) {
        if (closed) {
            return;
        }
        transport.send(frame);
        if (!flushDue) {
            flushDue = true;
            soon(() -> {
                flushDue = false;
                transport.flush(null);
            });
        }
    }

    /** Writes now, and runs the task once the socket has taken it all. */
    public void flush(@Nullable Runnable whenWritten) {
        if (!closed) {
            transport.flush(whenWritten == null ? null : whileOpen(whenWritten));
        }
    }

    /** The engine must not be called from inside its own callbacks, so they leave their work to this. */
    public void soon(Runnable task) {
        local.thread().execute(whileOpen(task));
    }

    public void after(long delayMs, Runnable task) {
        local.timer().after(delayMs, whileOpen(task));
    }

    public void every(long periodMs, Runnable task) {
        after(periodMs, () -> {
            task.run();
            every(periodMs, task);
        });
    }

    /** Ends the link, shortly. */
    public void fail(String reason) {
        soon(() -> onFailure.accept(reason));
    }

    @Override
    public void failed(RuntimeException cause) {
        open = false;
        if (!failed) {
            failed = true;
            local.execute(() -> onFailure.accept("an internal error ended its link: " + cause));
            local.faults().failed(cause);
        }
    }

    public void runWhileOpen(Runnable task) {
        if (open) {
            run(task);
        }
    }

    public void close() {
        open = false;
        closed = true;
        transport.close();
    }

    private Runnable whileOpen(Runnable task) {
        return () -> runWhileOpen(task);
    }
}
