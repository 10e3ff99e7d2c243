package io.waybill.http.call;

import io.waybill.core.engine.Engine;
import io.waybill.core.message.Destination;
import io.waybill.core.status.BacklogStatus;
import io.waybill.core.status.ConnectionStatus;
import io.waybill.core.status.Holder;
import io.waybill.core.status.Stall;
import io.waybill.core.status.TopicStatus;
import java.util.List;

/** The whole broker at one moment, for the overview and the metrics. */
public record Census(
        long timeMs,
        List<BacklogStatus> queues,
        List<TopicStatus> topics,
        List<BacklogStatus> subscriptions,
        List<ConnectionStatus> connections,
        List<Stall> stalls,
        Holder totals,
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
                inspector.totals(),
                inspector.biggestHolders());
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
        return destination.name().startsWith("ActiveMQ.Advisory.");
    }
}
