package io.waybill.bridge.receiving;

import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.api.BrokerEvent;
import io.waybill.core.engine.api.Demand;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.api.Walk;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.Routing;
import io.waybill.core.policy.VirtualDemand;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks the peer for the virtual topics and composites that lead to this broker's consumers, or to its queues. */
final class VirtualDemandAdvertiser {
    private static final long RELOAD_CHECK_MS = 1000;

    /** Tells the peer that a source is wanted for a consumer, or no longer is. */
    interface Peer {
        void tell(Destination source, String consumerId, @Nullable Demand demand, boolean wanted);
    }

    private record Asked(String consumerId, List<Destination> sources) {}

    private final PeerLink link;
    private final Peer peer;

    /** By a consumer's id, or by a queue. */
    private final Map<Object, Asked> asked = new HashMap<>();

    private Routing routing = Routing.DEFAULT;
    private Runnable stopWatching = () -> {};
    private Runnable stopSurveying = () -> {};
    private long queuesAskedFor;

    VirtualDemandAdvertiser(PeerLink link, Peer peer) {
        this.link = link;
        this.peer = peer;
    }

    void start(Walk walk) {
        stopWatching = link.watch(this::note);
        survey(walk);
    }

    void close() {
        stopWatching.run();
        stopSurveying.run();
    }

    /** Goes through all that is there, and does so again when a reload has changed what leads to it. */
    private void survey(Walk walk) {
        routing = link.local.policies().broker().routing();
        stopSurveying = link.watch(this::note, walk);
        walk.then(stopSurveying)
                .then(() -> link.local
                        .engine()
                        .inspector()
                        .destinations(all -> link.walk()
                                .each(
                                        all,
                                        each -> noteQueue(
                                                each,
                                                link.local.engine().inspector().queue(each) != null))
                                .then(this::awaitReload)
                                .start()));
    }

    private void awaitReload() {
        if (routing.equals(link.local.policies().broker().routing())) {
            link.after(RELOAD_CHECK_MS, this::awaitReload);
        } else {
            Walk walk = link.walk();
            survey(walk);
            walk.start();
        }
    }

    private void note(BrokerEvent event) {
        if (event instanceof BrokerEvent.ConsumerAdded added) {
            noteConsumer(added.subscription(), true);
        } else if (event instanceof BrokerEvent.ConsumerRemoved removed) {
            noteConsumer(removed.subscription(), false);
        } else if (event instanceof BrokerEvent.DestinationAdded added) {
            noteQueue(added.destination(), true);
        } else if (event instanceof BrokerEvent.DestinationRemoved removed) {
            noteQueue(removed.destination(), false);
        }
    }

    private void noteConsumer(Subscription consumer, boolean present) {
        boolean counts = present && routing.demand() != VirtualDemand.NONE;
        String id = consumer.consumerId();
        ask(id, new Asked(id, counts ? sourcesOf(consumer.destination()) : List.of()), consumer.demand());
    }

    private void noteQueue(Destination queue, boolean present) {
        boolean counts = present && routing.demand() == VirtualDemand.QUEUES && queue.kind() == Destination.Kind.QUEUE;
        String id = link.connectionId + ":2:" + ++queuesAskedFor;
        ask(queue, new Asked(id, counts ? sourcesOf(queue) : List.of()), null);
    }

    private List<Destination> sourcesOf(Destination consumed) {
        return consumed.parts().stream().flatMap(routing::sourcesOf).distinct().toList();
    }

    /** Does nothing if those sources are asked for already. */
    private void ask(Object key, Asked now, @Nullable Demand demand) {
        Asked before = asked.get(key);
        if (before != null) {
            if (before.sources().equals(now.sources())) {
                return;
            }
            asked.remove(key);
            before.sources().forEach(source -> peer.tell(source, before.consumerId(), demand, false));
        }
        if (!now.sources().isEmpty()) {
            asked.put(key, now);
            now.sources().forEach(source -> peer.tell(source, now.consumerId(), demand, true));
        }
    }
}
