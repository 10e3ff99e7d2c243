package io.waybill.bridge.sending;

import io.waybill.bridge.link.LocalBroker;
import io.waybill.core.engine.api.Walk;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPolicy;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** The queues that may have transfers whose remote consumer has gone, and when to ask for those back. */
final class OrphanedTransfers {
    /** A recall pauses the link's transfers, so one that brings back only part is repeated less and less often. */
    private static final long FIRST_PAUSE_MS = 100;

    private static final long MAX_PAUSE_MS = 3200;

    private static final class Wait {
        long dueAtMs;
        long pauseMs = FIRST_PAUSE_MS;
        boolean wantedBack;

        /** Whether it was added again since it was last due. */
        boolean renewed;
    }

    private final LocalBroker local;
    private final LocalConsumers localConsumers;
    private final BridgeRouteTable routes;

    /** At most one for each of the broker's queues. */
    private final Map<Destination, Wait> waits = new LinkedHashMap<>();

    OrphanedTransfers(LocalBroker local, LocalConsumers localConsumers, BridgeRouteTable routes) {
        this.local = local;
        this.localConsumers = localConsumers;
        this.routes = routes;
    }

    /** Whether there is replay at all is the peer's decision, which it has made by keeping the transfer open. */
    void add(Destination queue) {
        long delayMs = local.policies().of(queue).route().replayDelayMs();
        Wait wait = waits.computeIfAbsent(queue, unused -> new Wait());
        wait.dueAtMs = local.clock().elapsedMs() + (delayMs == DestinationPolicy.UNLIMITED ? 0 : delayMs);
        wait.pauseMs = FIRST_PAUSE_MS;
        wait.renewed = true;
    }

    /** None of its transfers was found to be orphaned. It stays if one has become so during the search. */
    void foundNone(Destination queue) {
        waits.computeIfPresent(queue, (unused, wait) -> wait.renewed ? wait : null);
    }

    void clear() {
        waits.clear();
    }

    void wantedBack(Destination queue) {
        Wait wait = waits.get(queue);
        if (wait != null) {
            wait.wantedBack = true;
        }
    }

    /** Those that somebody else would take, and that no remaining consumer on the peer is sure to. */
    void visitDue(Walk walk, Consumer<Destination> visitor) {
        walk.each(waits.keySet(), queue -> {
            Wait wait = waits.get(queue);
            long nowMs = local.clock().elapsedMs();
            if (wait != null && wait.dueAtMs <= nowMs && (wait.wantedBack || localConsumers.hasOther(queue))) {
                if (!isServed(queue)) {
                    visitor.accept(queue);
                }
                wait.wantedBack = false;
                wait.renewed = false;
                wait.dueAtMs = nowMs + wait.pauseMs;
                wait.pauseMs = Math.min(MAX_PAUSE_MS, 2 * wait.pauseMs);
            }
        });
    }

    /** A consumer beyond the peer does not count, since what has come this far may not be allowed to go to it. */
    private boolean isServed(Destination queue) {
        return routes.byDestination()
                .covering(queue)
                .anyMatch(route ->
                        route.isActive() && route.demand.path().size() == 1 && route.demand.selector() == null);
    }
}
