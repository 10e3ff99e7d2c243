package io.waybill.monitoring;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.PropertyMap;
import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.status.DestinationFigures;
import io.waybill.core.status.Spread;
import io.waybill.core.status.SubscriberFigures;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What the replies to one statistics request hold. Clients cast, so each value has the type that ActiveMQ gives it. */
final class StatisticsMaps {

    private static final String BROKER = StatisticsResponder.PREFIX + "Broker";
    private static final String SUBSCRIPTION = StatisticsResponder.PREFIX + "Subscription";
    private static final String DESTINATION = StatisticsResponder.PREFIX + "Destination";

    /** As a property, or at the end of the name, it asks for an empty reply after the last. */
    private static final String END_OF_LIST = DESTINATION + ".List.End.With.Null";

    private static final String FIRST_TIMESTAMP = DESTINATION + ".Include.First.Message.Timestamp";

    private final StatusReader reader;
    private final MonitoredBroker broker;

    StatisticsMaps(StatusReader reader) {
        this.reader = reader;
        this.broker = reader.broker;
    }

    List<Map<String, @Nullable Object>> answering(Message request) {
        String name = request.destination().name();
        if (name.startsWith(DESTINATION)) {
            return destinations(request);
        }
        if (name.startsWith(SUBSCRIPTION)) {
            return reader.subscribers(reader.destinations(any -> true)).stream()
                    .filter(SubscriberFigures::isActive)
                    .map(this::subscriber)
                    .toList();
        }
        return name.startsWith(BROKER) ? List.of(broker()) : List.of();
    }

    private List<Map<String, @Nullable Object>> destinations(Message request) {
        String rest = request.destination().name().substring(DESTINATION.length());
        String query = rest.replace(END_OF_LIST, "").replaceFirst("^\\.", "");
        Map<String, @Nullable Object> properties = PropertyMap.decode(request.properties());
        List<Map<String, @Nullable Object>> maps = new ArrayList<>();
        for (DestinationFigures each :
                reader.figures(named(query, request.destination().kind()))) {
            Map<String, @Nullable Object> map = traffic(List.of(each));
            map.put("destinationName", each.destination().toString());
            memory(map, each.memoryBytes(), UsageFigures.memoryLimit(each.memoryLimitBytes(), broker.limits()));
            if (properties.containsKey(FIRST_TIMESTAMP) && each.oldestStoredAtMs() != 0) {
                map.put("firstMessageTimestamp", each.oldestStoredAtMs());
            }
            maps.add(map);
        }
        if (rest.contains(END_OF_LIST) || properties.containsKey(END_OF_LIST)) {
            maps.add(new LinkedHashMap<>());
        }
        return maps;
    }

    /** A name without a scheme is of the kind that the request was sent to. */
    private List<Destination> named(String query, Destination.Kind sentTo) {
        Destination.Kind kind = query.startsWith("topic://")
                ? Destination.Kind.TOPIC
                : query.startsWith("queue://") ? Destination.Kind.QUEUE : sentTo;
        // As in ActiveMQ, whatever follows the wildcard > is passed over.
        String name = query.replaceFirst("^(queue|topic)://", "").replaceFirst("(^|\\.)>\\..*", "$1>");
        Destination asked = new Destination(kind, name);
        if (!asked.hasWildcard()) {
            return List.of(asked);
        }
        DestinationPattern pattern = DestinationPattern.parse(name);
        return reader.destinations(each -> each.kind() == kind && pattern.matches(each.name()));
    }

    private Map<String, @Nullable Object> broker() {
        BrokerView view = new BrokerView(reader);
        UsageFigures usage = view.usage();
        Map<String, @Nullable Object> map = traffic(view.destinations());
        memory(map, usage.figures().memoryBytes(), broker.limits().memoryBytes());
        map.put("storeUsage", usage.figures().diskBytes());
        map.put("storeLimit", usage.storeLimitBytes());
        map.put("storePercentUsage", usage.storePercent());
        map.put("tempUsage", 0L);
        map.put("tempLimit", usage.storeLimitBytes());
        map.put("tempPercentUsage", 0);
        Map<String, String> connectors = view.connectors();
        for (String scheme : List.of("tcp", "stomp", "ssl", "stomp+ssl", "vm")) {
            map.put(scheme.equals("tcp") ? "openwire" : scheme, connectors.getOrDefault(scheme, ""));
        }
        map.put("dataDirectory", broker.dataDirectory());
        return map;
    }

    private Map<String, @Nullable Object> subscriber(SubscriberFigures subscriber) {
        Map<String, @Nullable Object> map = fromThisBroker();
        map.put("destinationName", subscriber.destination().name());
        map.put("clientId", subscriber.clientId());
        map.put("connectionId", subscriber.connectionId());
        map.put("selector", subscriber.selector());
        map.put("enqueueCounter", subscriber.enqueued());
        map.put("dequeueCounter", subscriber.dequeued());
        map.put("dispatchedCounter", subscriber.dispatched());
        map.put("dispatchedQueueSize", (long) subscriber.held());
        map.put("prefetchSize", subscriber.prefetch());
        map.put("exclusive", subscriber.exclusive());
        map.put("retroactive", subscriber.retroactive());
        return map;
    }

    private Map<String, @Nullable Object> traffic(List<DestinationFigures> all) {
        Spread stays = all.stream().map(DestinationFigures::staysMs).reduce(Spread.NONE, Spread::plus);
        Spread sizes = all.stream().map(DestinationFigures::sizes).reduce(Spread.NONE, Spread::plus);
        Map<String, @Nullable Object> map = fromThisBroker();
        map.put("size", sum(all, DestinationFigures::depth));
        map.put("enqueueCount", sum(all, DestinationFigures::enqueued));
        map.put("dequeueCount", sum(all, DestinationFigures::dequeued));
        map.put("dispatchCount", sum(all, DestinationFigures::dispatched));
        map.put("expiredCount", sum(all, DestinationFigures::expired));
        map.put("inflightCount", sum(all, DestinationFigures::inFlight));
        map.put("consumerCount", sum(all, DestinationFigures::consumers));
        map.put("producerCount", sum(all, DestinationFigures::producers));
        // ActiveMQ counts in it the messages that a page holds ready; dispatch has no such page here.
        map.put("messagesCached", 0L);
        map.put("averageMessageSize", (long) sizes.mean());
        map.put("averageEnqueueTime", stays.mean());
        map.put("minEnqueueTime", (double) stays.min());
        map.put("maxEnqueueTime", (double) stays.max());
        return map;
    }

    private static void memory(Map<String, @Nullable Object> map, long usedBytes, long limitBytes) {
        map.put("memoryUsage", usedBytes);
        map.put("memoryLimit", limitBytes);
        map.put("memoryPercentUsage", UsageFigures.percent(usedBytes, limitBytes));
    }

    private Map<String, @Nullable Object> fromThisBroker() {
        Map<String, @Nullable Object> map = new LinkedHashMap<>();
        map.put("brokerName", broker.name());
        map.put("brokerId", broker.engine().brokerId());
        return map;
    }

    private static long sum(List<DestinationFigures> all, ToLongFunction<DestinationFigures> figure) {
        return all.stream().mapToLong(figure).sum();
    }
}
