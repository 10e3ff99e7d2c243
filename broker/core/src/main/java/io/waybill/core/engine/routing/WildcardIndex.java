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

/** Which backlogs a pattern finds. Answers are remembered until a backlog comes or goes. */
public final class WildcardIndex implements Dispatchers.Observer {

    private static final int MAX_REMEMBERED = 10_000;

    private final BrokerState state;
    private final Dispatchers dispatchers;
    private final Map<Dispatcher, DestinationMatcher> wideSubscriptions = new LinkedHashMap<>();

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
            virtualQueues.clear();

        } else if (destination.isTopic() && !dispatcher.isHistory() && destination.isWide()) {
            wideSubscriptions.put(dispatcher, new DestinationMatcher(destination.parts()));
            wideByTopic.clear();
        }
    }

    @Override
    public void removing(Dispatcher dispatcher) {
        if (dispatcher.destination().kind() == Destination.Kind.QUEUE) {
            virtualQueues.clear();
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

    /** Every subscription that could get something published on a topic of this pattern. */
    public List<Dispatcher> subscriptionsOverlapping(Destination topics) {
        DestinationMatcher matcher = new DestinationMatcher(List.of(topics));
        return state.backlogs().all().stream()
                .map(dispatchers::of)
                .filter(each -> !each.isHistory()
                        && each.destination().isTopic()
                        && matcher.overlaps(
                                new DestinationMatcher(each.destination().parts())))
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
