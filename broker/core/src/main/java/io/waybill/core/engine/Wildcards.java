package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.state.Backlog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Who subscribes by pattern, and which backlogs a pattern finds. Answers are remembered until a backlog comes or goes. */
final class Wildcards {

    private static final int MAX_REMEMBERED = 10_000;

    private final Engine engine;
    private final Map<Dispatcher, Reach> wideSubscriptions = new LinkedHashMap<>();
    private final Map<Subscriber, Predicate<Dispatcher>> wideConsumers = new LinkedHashMap<>();
    private final Map<Destination, List<Dispatcher>> wideByTopic = new HashMap<>();
    private final Map<Routes.VirtualQueues, List<Dispatcher>> virtualQueues = new HashMap<>();

    Wildcards(Engine engine) {
        this.engine = engine;
    }

    void added(Dispatcher dispatcher) {
        Destination destination = dispatcher.destination();
        if (destination.kind() == Destination.Kind.QUEUE) {
            virtualQueues.clear();
            wideConsumers.forEach((consumer, wanted) -> seatIf(wanted, consumer, dispatcher));
        } else if (destination.isTopic() && !dispatcher.isHistory() && Reach.isWide(destination)) {
            wideSubscriptions.put(dispatcher, new Reach(destination.parts()));
            wideByTopic.clear();
        }
    }

    void removed(Dispatcher dispatcher) {
        if (dispatcher.destination().kind() == Destination.Kind.QUEUE) {
            virtualQueues.clear();
        } else if (wideSubscriptions.remove(dispatcher) != null) {
            wideByTopic.clear();
        }
    }

    /** Seats the consumer at each queue that it wants, now and as they come into being. */
    void follow(Subscriber consumer, Predicate<Dispatcher> wanted) {
        wideConsumers.put(consumer, wanted);
        queues().forEach(queue -> seatIf(wanted, consumer, queue));
    }

    void forget(Subscriber consumer) {
        wideConsumers.remove(consumer);
    }

    private static void seatIf(Predicate<Dispatcher> wanted, Subscriber consumer, Dispatcher queue) {
        if (wanted.test(queue)) {
            consumer.sitAt(queue);
        }
    }

    /** The topic's own subscriptions and history, and those whose pattern takes it in. */
    List<Dispatcher> subscriptionsOf(Destination topic) {
        List<Dispatcher> found = new ArrayList<>();
        for (Backlog backlog : engine.state.backlogs().of(topic)) {
            Dispatcher exact = engine.dispatchers.of(backlog);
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
    List<Dispatcher> subscriptionsOverlapping(Destination topics) {
        Reach reach = new Reach(List.of(topics));
        return engine.state.backlogs().all().stream()
                .map(engine.dispatchers::of)
                .filter(each -> !each.isHistory()
                        && each.destination().isTopic()
                        && reach.overlaps(new Reach(each.destination().parts())))
                .toList();
    }

    List<Dispatcher> queuesOf(Routes.VirtualQueues virtual) {
        return remembered(
                virtualQueues,
                virtual,
                () -> queues().filter(queue -> virtual.includes(queue.destination()))
                        .toList());
    }

    /** The patterns and lists that are subscribed to. */
    Stream<Destination> wideTopics() {
        return wideSubscriptions.keySet().stream().map(Dispatcher::destination).distinct();
    }

    Stream<Dispatcher> queues() {
        return engine.state.backlogs().all().stream()
                .filter(backlog -> backlog.definition().destination().kind() == Destination.Kind.QUEUE)
                .map(engine.dispatchers::of);
    }

    private static <K> List<Dispatcher> remembered(
            Map<K, List<Dispatcher>> memory, K key, Supplier<List<Dispatcher>> find) {
        if (memory.size() >= MAX_REMEMBERED) {
            memory.clear();
        }
        return memory.computeIfAbsent(key, unused -> find.get());
    }
}
