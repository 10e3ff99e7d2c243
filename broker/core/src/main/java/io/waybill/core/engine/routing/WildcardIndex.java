package io.waybill.core.engine.routing;

import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.message.Destination;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BrokerState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Which backlogs a pattern finds. Answers are remembered, and follow backlogs as they come and go. */
public final class WildcardIndex implements Dispatchers.Observer {

    private static final int MAX_REMEMBERED = 10_000;

    private static final DestinationMatcher ADVISORIES =
            new DestinationMatcher(List.of(Destination.topic(Destination.ADVISORY_PREFIX + ">")));

    private final BrokerState state;
    private final Dispatchers dispatchers;
    private final Map<Dispatcher, DestinationMatcher> wideSubscriptions = new LinkedHashMap<>();

    private final Map<Dispatcher, DestinationMatcher> advisorySubscriptions = new LinkedHashMap<>();
    private final Map<Destination, List<Dispatcher>> wideByTopic = new HashMap<>();
    private final Map<RoutingRules.VirtualQueues, List<Dispatcher>> virtualQueues = new HashMap<>();

    WildcardIndex(BrokerState state, Dispatchers dispatchers) {
        this.state = state;
        this.dispatchers = dispatchers;
    }

    @Override
    public void added(Dispatcher dispatcher) {
        Destination destination = dispatcher.destination();
        if (destination.kind() == Destination.Kind.QUEUE) {
            virtualQueues.replaceAll((virtual, queues) -> virtual.includes(destination)
                    ? Stream.concat(queues.stream(), Stream.of(dispatcher)).toList()
                    : queues);
        } else if (destination.isTopic()
                && !dispatcher.isHistory()
                && (destination.isWide() || destination.isAdvisoryTopic())) {
            var matcher = new DestinationMatcher(destination.parts());
            if (destination.isWide()) {
                wideSubscriptions.put(dispatcher, matcher);
                wideByTopic.clear();
            }
            if (matcher.overlaps(ADVISORIES)) {
                advisorySubscriptions.put(dispatcher, matcher);
            }
        }
    }

    @Override
    public void removing(Dispatcher dispatcher) {
        advisorySubscriptions.remove(dispatcher);
        if (dispatcher.destination().kind() == Destination.Kind.QUEUE) {
            virtualQueues.replaceAll((virtual, queues) -> virtual.includes(dispatcher.destination())
                    ? queues.stream().filter(queue -> queue != dispatcher).toList()
                    : queues);
        } else if (wideSubscriptions.remove(dispatcher) != null) {
            wideByTopic.clear();
        }
    }

    /** The topic's own subscriptions and history, and those whose pattern takes it in. */
    public List<Dispatcher> subscriptionsOf(Destination topic) {
        List<Dispatcher> found = new ArrayList<>();
        for (Backlog backlog : state.backlogs().of(topic)) {
            Dispatcher exact = dispatchers.of(backlog);
            if (!wideSubscriptions.containsKey(exact)) {
                found.add(exact);
            }
        }
        if (!wideSubscriptions.isEmpty()) {
            found.addAll(remembered(
                    wideByTopic,
                    topic,
                    () -> wideSubscriptions.entrySet().stream()
                            .filter(each -> each.getValue().includes(topic))
                            .map(Map.Entry::getKey)
                            .toList()));
        }
        return found;
    }

    /** Every subscription that could get something published on an advisory topic of this pattern. */
    public List<Dispatcher> subscriptionsToAdvisories(Destination topics) {
        DestinationMatcher matcher = new DestinationMatcher(List.of(topics));
        return advisorySubscriptions.entrySet().stream()
                .filter(each -> matcher.overlaps(each.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    List<Dispatcher> queuesOf(RoutingRules.VirtualQueues virtual) {
        return remembered(
                virtualQueues,
                virtual,
                () -> queues().filter(queue -> virtual.includes(queue.destination()))
                        .toList());
    }

    public Stream<Dispatcher> queues() {
        return state.backlogs().all().stream()
                .filter(backlog -> backlog.definition().destination().kind() == Destination.Kind.QUEUE)
                .map(dispatchers::of);
    }

    private static <K> List<Dispatcher> remembered(
            Map<K, List<Dispatcher>> memory, K key, Supplier<List<Dispatcher>> find) {
        if (memory.size() >= MAX_REMEMBERED) {
            memory.clear();
        }
        return memory.computeIfAbsent(key, unused -> find.get());
    }
}
