package io.waybill.bridge.sending;

import io.waybill.bridge.link.DestinationPatterns;
import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.api.BrokerEvent;
import io.waybill.core.engine.api.Demand;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.api.Walk;
import io.waybill.core.message.Destination;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Who else consumes from this broker's queues. */
final class LocalConsumers {

    private static final int MAX_REMEMBERED_PATTERNS = 1000;

    /** How many consumers each name or pattern has. */
    private static final class ConsumerCounts {
        private final Map<Destination, Integer> named = new HashMap<>();
        private final Map<Destination, Integer> patterns = new HashMap<>();

        /** For each pattern that was asked about, how many of the consumers by name it covers. */
        private final Map<Destination, Integer> covered = new HashMap<>();

        void count(Destination destination, int change) {
            if (!destination.hasWildcard()) {
                covered.replaceAll(
                        (pattern, count) -> DestinationPatterns.covers(pattern, destination) ? count + change : count);
            }
            (destination.hasWildcard() ? patterns : named)
                    .merge(destination, change, (before, more) -> before + more == 0 ? null : before + more);
        }

        boolean reaches(Destination queue) {
            if (named.containsKey(queue) || DestinationPatterns.anyOverlaps(patterns.keySet(), queue)) {
                return true;
            }
            if (covered.size() > MAX_REMEMBERED_PATTERNS) {
                covered.clear();
            }
            return queue.hasWildcard() && covered.computeIfAbsent(queue, this::countCovered) > 0;
        }

        private int countCovered(Destination pattern) {
            return named.entrySet().stream()
                    .filter(each -> DestinationPatterns.covers(pattern, each.getKey()))
                    .mapToInt(Map.Entry::getValue)
                    .sum();
        }
    }

    private final PeerLink link;
    private final ConsumerCounts applications = new ConsumerCounts();
    private final ConsumerCounts otherBridges = new ConsumerCounts();
    /** A consumer that was already closing when the watch began is heard of only as it ends. */
    private final Set<BrokerEvent.ConsumerAdded> counted = new HashSet<>();

    private Runnable stopWatching = () -> {};

    LocalConsumers(PeerLink link) {
        this.link = link;
    }

    /** It knows them all once the walk has come this far. */
    void start(Walk walk) {
        stopWatching = link.watch(this::note, walk);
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
        if (advisory instanceof BrokerEvent.ConsumerAdded added && counted.add(added)) {
            count(added.subscription(), 1);
        } else if (advisory instanceof BrokerEvent.ConsumerRemoved removed
                && counted.remove(new BrokerEvent.ConsumerAdded(removed.client(), removed.subscription()))) {
            count(removed.subscription(), -1);
        }
    }

    private void count(Subscription subscription, int change) {
        Demand demand = subscription.demand();
        if (demand != null && demand.transfersId().equals(link.transfersId())) {
            return;
        }
        for (Destination part : subscription.destination().parts()) {
            if (!part.isTopic()) {
                (demand == null ? applications : otherBridges).count(part, change);
            }
        }
    }
}
