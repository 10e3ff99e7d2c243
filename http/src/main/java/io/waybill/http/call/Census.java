package io.waybill.http.call;

import io.waybill.core.engine.Engine;
import io.waybill.core.engine.SystemQueues;
import io.waybill.core.message.Destination;
import io.waybill.core.port.Rights;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.status.BacklogStatus;
import io.waybill.core.status.ConnectionStatus;
import io.waybill.core.status.Holder;
import io.waybill.core.status.Stall;
import io.waybill.core.status.TopicStatus;
import io.waybill.security.Identity;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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

    /** What concerns the destinations that the caller may read, and its own connections. An operator sees all of those. */
    public Census visibleTo(Identity caller) {
        if (caller.rights() == Rights.ALL) {
            return this;
        }
        List<BacklogStatus> ownQueues = where(queues, queue -> caller.mayRead(queue.destination()));
        List<BacklogStatus> ownSubscriptions = where(subscriptions, each -> caller.mayRead(each.destination()));
        List<Holder> holders = Stream.concat(ownQueues.stream(), ownSubscriptions.stream())
                .map(Census::holder)
                .toList();
        Set<String> names = holders.stream().map(Holder::name).collect(Collectors.toSet());
        Holder sum = new Holder(
                totals.name(),
                holders.stream().mapToLong(Holder::memoryBytes).sum(),
                holders.stream().mapToLong(Holder::diskBytes).sum());
        return new Census(
                timeMs,
                ownQueues,
                where(topics, topic -> caller.mayRead(topic.destination())),
                ownSubscriptions,
                where(connections, connection -> shows(caller, connection)),
                where(stalls, stall -> shows(caller, stall)),
                caller.isOperator() ? totals : sum,
                where(biggestHolders, holder -> names.contains(holder.name())));
    }

    public static boolean shows(Identity caller, ConnectionStatus connection) {
        return caller.isOperator() || Objects.equals(caller.user(), connection.user());
    }

    /** A stall of the whole broker names clients and destinations in its explanation. */
    private static boolean shows(Identity caller, Stall stall) {
        return stall.destination() == null ? caller.isOperator() : caller.mayRead(stall.destination());
    }

    private static Holder holder(BacklogStatus backlog) {
        var definition =
                new BacklogDefinition(backlog.destination(), backlog.clientId(), backlog.subscription(), null, false);
        return new Holder(definition.toString(), backlog.memoryBytes(), backlog.diskBytes());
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
