package io.waybill.bridge.sending;

import io.waybill.bridge.link.DestinationPatterns;
import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.api.BrokerEvent;
import io.waybill.core.engine.api.Demand;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Destination;
import java.util.HashMap;
import java.util.Map;

/** Who else consumes from this broker's queues. */
final class LocalConsumers {

    /** How many consumers each name or pattern has. */
    private static final class ConsumerCounts {
        private final Map<Destination, Integer> named = new HashMap<>();
        private final Map<Destination, Integer> patterns = new HashMap<>();

        void count(Destination destination, int change) {
            (destination.hasWildcard() ? patterns : named)
                    .merge(destination, change, (before, more) -> before + more == 0 ? null : before + more);
        }

        boolean reaches(Destination queue) {
            if (named.containsKey(queue) || DestinationPatterns.anyOverlaps(patterns.keySet(), queue)) {
                return true;
            }
            return queue.hasWildcard()
                    && named.keySet().stream().anyMatch(each -> DestinationPatterns.covers(queue, each));
        }
    }

    private final String transfersId;
    private final ConsumerCounts applications = new ConsumerCounts();
    private final ConsumerCounts otherBridges = new ConsumerCounts();
    private final Runnable stopWatching;

    LocalConsumers(PeerLink link) {
        transfersId = link.transfersId();
        stopWatching = link.watch(this::note);
    }

    boolean hasApplication(Destination queue) {
        return applications.reaches(queue);
    }

    /** Whether anybody but this bridge would take its messages. */
    boolean hasOther(Destination queue) {
        return applications.reaches(queue) || otherBridges.reaches(queue);
    }

    void close() {
        stopWatching.run();
    }

    private void note(BrokerEvent advisory) {
        if (advisory instanceof BrokerEvent.ConsumerAdded added) {
            count(added.subscription(), 1);
        } else if (advisory instanceof BrokerEvent.ConsumerRemoved removed) {
            count(removed.subscription(), -1);
        }
    }

    private void count(Subscription subscription, int change) {
        Demand demand = subscription.demand();
        if (demand != null && demand.transfersId().equals(transfersId)) {
            return;
        }
        for (Destination part : subscription.destination().parts()) {
            if (!part.isTopic()) {
                (demand == null ? applications : otherBridges).count(part, change);
            }
        }
    }
}
