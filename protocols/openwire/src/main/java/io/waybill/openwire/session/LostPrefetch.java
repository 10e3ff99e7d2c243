package io.waybill.openwire.session;

import io.waybill.core.engine.api.Session;
import io.waybill.core.message.Destination;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.OutboundCommand;
import io.waybill.openwire.transport.OpenWireTransport;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a prefetch back to consumers whose client has forgotten to ask for it.
 *
 * <p>While one of its listeners is busy, the Java client restores its consumers with a prefetch of 0, and asks for the
 * real one later. If its link breaks again before that, it never asks, and they would get nothing more.
 *
 * <p>A consumer whose prefetch really is 0 must be left alone. It is told apart by its pull, which failover repeats, or
 * by how it was first opened. Besides, the client withholds the prefetch of all its consumers or of none, and asks for
 * all at once, so one that has its prefetch vouches for the others.
 */
final class LostPrefetch {

    private static final Logger LOG = LoggerFactory.getLogger(LostPrefetch.class);

    private static final long REMIND_AFTER_MS = 1000;
    private static final long ASSUME_AFTER_MS = 3000;

    /** The client's default for queues. Much less would stall a client that acknowledges only at a share of its own. */
    private static final int ASSUMED_PREFETCH = 1000;

    private static final ConsumerId NOBODY = new ConsumerId("", 0, 0);

    private final Session client;
    private final OpenWireTransport wire;
    private final Map<ConsumerId, ConsumerEndpoint> waiting = new LinkedHashMap<>();
    private final Set<ConsumerId> assumed = new HashSet<>();
    private final FailoverMemory.Ids<ConsumerId> pullConsumers;
    private final @Nullable String user;
    private boolean nothingLost;

    LostPrefetch(
            Session client,
            OpenWireTransport wire,
            FailoverMemory.Ids<ConsumerId> pullConsumers,
            @Nullable String user) {
        this.pullConsumers = pullConsumers;
        this.user = user;
        this.client = client;
        this.wire = wire;
    }

    void openedWithoutPrefetch(ConsumerId id) {
        pullConsumers.add(user, id);
    }

    /** The client has restored or asked for a real prefetch, so it withholds none that it will not ask for. */
    void nothingLost() {
        nothingLost = true;
        waiting.clear();
    }

    void closed(ConsumerId id) {
        forget(id);
        pullConsumers.remove(user, id);
    }

    void restoredWithoutPrefetch(ConsumerId id, ConsumerEndpoint consumer, Destination destination) {
        if (nothingLost || pullConsumers.contains(user, id)) {
            return;
        }
        if (waiting.isEmpty()) {
            client.after(REMIND_AFTER_MS, () -> remind(destination));
        }
        waiting.put(id, consumer);
    }

    /** It has asked for a prefetch, pulled or closed. Returns whether it had been given one unasked. */
    boolean forget(ConsumerId id) {
        waiting.remove(id);
        return assumed.remove(id);
    }

    /** Any dispatch makes a client ask that is still waiting for its listener, even one for a consumer that it lacks. */
    private void remind(Destination destination) {
        if (!waiting.isEmpty()) {
            wire.send(new OutboundCommand.EmptyDispatch(NOBODY, destination));
            wire.flush(null);
            client.after(ASSUME_AFTER_MS, this::assume);
        }
    }

    private void assume() {
        if (!waiting.isEmpty()) {
            LOG.warn(
                    "The client at {} has reconnected and not asked for messages, so {} of its consumers get a prefetch of {}",
                    wire.remoteAddress(),
                    waiting.size(),
                    ASSUMED_PREFETCH);
            waiting.values().forEach(consumer -> consumer.setPrefetch(ASSUMED_PREFETCH));
            assumed.addAll(waiting.keySet());
            waiting.clear();
        }
    }
}
