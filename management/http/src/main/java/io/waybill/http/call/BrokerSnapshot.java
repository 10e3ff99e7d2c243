package io.waybill.http.call;

import io.waybill.core.engine.Engine;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.port.Rights;
import io.waybill.core.status.BacklogStatus;
import io.waybill.core.status.ConnectionStatus;
import io.waybill.core.status.Holder;
import io.waybill.core.status.Stall;
import io.waybill.core.status.TopicStatus;
import io.waybill.security.Identity;
import java.util.List;
import java.util.function.Predicate;

/** What one caller may see of the broker at one moment, for the overview and the metrics. */
public record BrokerSnapshot(
        long timeMs,
        List<BacklogStatus> queues,
        List<TopicStatus> topics,
        List<BacklogStatus> subscriptions,
        List<ConnectionStatus> connections,
        List<Stall> stalls,
        Holder totals,
        List<Holder> biggestHolders) {

    /** Call on the engine's thread. */
    public static BrokerSnapshot take(Engine engine, Identity caller) {
        var inspector = engine.inspector();
        Rights rights = caller.rights();
        return new BrokerSnapshot(
                System.currentTimeMillis(),
                where(inspector.queues(), queue -> caller.mayRead(queue.destination())),
                where(inspector.topics(), topic -> caller.mayRead(topic.destination())),
                where(inspector.subscriptions(), each -> caller.mayRead(each.destination())),
                inspector.connections(caller.user(), rights),
                inspector.stalls(rights),
                inspector.totals(rights),
                inspector.biggestHolders(rights));
    }

    private static <T> List<T> where(List<T> all, Predicate<T> shown) {
        return all.stream().filter(shown).toList();
    }

    public long depth() {
        return queues.stream().mapToLong(BacklogStatus::depth).sum()
                + topics.stream().mapToLong(topic -> topic.ledger().held()).sum();
    }

    public long consumers() {
        return connections.stream().mapToLong(ConnectionStatus::consumers).sum();
    }

    /** Of queues and durable subscriptions. */
    public long inFlight() {
        return queues.stream().mapToLong(BacklogStatus::inFlight).sum()
                + subscriptions.stream().mapToLong(BacklogStatus::inFlight).sum();
    }

    /** Whether its name is reserved for the broker, so that lists leave it out unless they are asked. */
    public static boolean isSystem(Destination destination) {
        return destination.name().startsWith("ActiveMQ.Advisory.") || SystemQueues.includes(destination);
    }
}
