package io.waybill.http.call;

import io.waybill.core.engine.Engine;
import io.waybill.core.message.Destination;
import io.waybill.core.status.BacklogStatus;
import io.waybill.core.status.ConnectionStatus;
import io.waybill.core.status.Holder;
import io.waybill.core.status.Stall;
import io.waybill.core.status.TopicStatus;
import java.util.List;
import java.util.function.ToLongFunction;

/** The whole broker at one moment, for the overview and the metrics. */
public record Census(
        long timeMs,
        List<BacklogStatus> queues,
        List<TopicStatus> topics,
        List<BacklogStatus> subscriptions,
        List<ConnectionStatus> connections,
        List<Stall> stalls,
        List<Holder> biggestHolders) {

    /** Call on the engine's thread. */
    public static Census take(Engine engine) {
        var inspector = engine.inspector();
        return new Census(
                System.currentTimeMillis(),
                inspector.queues(),
                inspector.topics(),
                inspector.subscriptions(),
                inspector.connections(),
                inspector.stalls(),
                inspector.biggestHolders());
    }

    public long depth() {
        return queues.stream().mapToLong(BacklogStatus::depth).sum()
                + topics.stream().mapToLong(topic -> topic.ledger().held()).sum();
    }

    public long consumers() {
        return connections.stream().mapToLong(ConnectionStatus::consumers).sum();
    }

    /** Over all queues and durable subscriptions. */
    public long total(ToLongFunction<BacklogStatus> amount) {
        return queues.stream().mapToLong(amount).sum()
                + subscriptions.stream().mapToLong(amount).sum();
    }

    /** Whether its name is reserved for the broker, so that lists leave it out unless they are asked. */
    public static boolean isSystem(Destination destination) {
        return destination.name().startsWith("ActiveMQ.Advisory.");
    }
}
