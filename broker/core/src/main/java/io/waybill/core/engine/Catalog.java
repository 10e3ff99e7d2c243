package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Destinations;
import io.waybill.core.state.Ledger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Which queues and topics there are: makes them, counts their producers, and deletes them when asked or when idle. */
final class Catalog {

    /** How long a destination has gone without a message or a user. */
    private static final class Idleness {
        final long limitMs;
        long arrived = -1;
        long sinceElapsedMs;

        Idleness(long limitMs) {
            this.limitMs = limitMs;
        }
    }

    private final Engine engine;
    private final List<Destination> configured;
    private final int maxBacklogs;
    private final Map<Destination, Integer> producers = new HashMap<>();
    private final Map<Destination, Idleness> removable = new LinkedHashMap<>();

    Catalog(Engine engine, List<Destination> configured, int maxBacklogs) {
        this.engine = engine;
        this.configured = configured;
        this.maxBacklogs = maxBacklogs;
    }

    void adoptRecovered() {
        all().forEach(this::watch);
        for (Destination destination : configured) {
            destination.parts().forEach(part -> create(part, LogRecord.BROKER));
        }
    }

    /** All but the broker's own. */
    List<Destination> all() {
        return Stream.of(
                        engine.wildcards.queues().map(Dispatcher::destination),
                        engine.state.destinations().topics().stream(),
                        engine.temporaries.all().stream())
                .flatMap(each -> each)
                .filter(Advisories::covers)
                .toList();
    }

    boolean exists(Destination destination) {
        return !engine.state.backlogs().of(destination).isEmpty()
                || engine.state.destinations().isKnown(destination);
    }

    /** Whether using it would bring something into being that the configuration does not name. */
    boolean isNew(Destination destination) {
        return !destination.isTemporary()
                && !exists(destination)
                && Advisories.covers(destination)
                && !engine.routes.of(destination).diverts();
    }

    /** Queues and durable subscriptions outlive a restart, so a heap that they had filled would stay full. */
    boolean hasRoom() {
        return engine.state.backlogs().all().size() < maxBacklogs;
    }

    void checkRoomFor(Object wanted) throws Refusal {
        if (!hasRoom()) {
            throw new Refusal(
                    Refusal.Kind.NO_ROOM,
                    "There is no room for " + wanted + ": the broker's heap is good for " + maxBacklogs
                            + " queues and subscriptions. Delete some, or raise -Xmx");
        }
    }

    /** Refuses a queue, or a topic that retains messages, if it would be one too many. */
    void checkRoomToUse(Destination destination) throws Refusal {
        checkRoomToUse(destination, destination);
    }

    /** The refusal calls it {@code named}. */
    void checkRoomToUse(Destination destination, Object named) throws Refusal {
        if (!hasRoom()
                && !destination.isTemporary()
                && (destination.isTopic()
                        ? engine.histories.lacks(destination)
                        : engine.dispatchers.existingQueue(destination) == null)) {
            checkRoomFor(named);
        }
    }

    /** Does nothing if it exists. */
    void create(Destination destination, long actor) {
        if (destination.isTopic()) {
            topic(destination, actor);
        } else {
            engine.dispatchers.queue(destination, actor);
        }
    }

    void topic(Destination topic, long actor) {
        Destinations known = engine.state.destinations();
        if (!known.isKnown(topic) && known.hasRoom() && !topic.isTemporary() && !Reach.isWide(topic)) {
            engine.journal.write(actor, Reason.REQUESTED, new Change.Switched(topic, false, false));
            created(topic);
        }
    }

    void created(Destination destination) {
        if (!destination.isTemporary() && Advisories.covers(destination)) {
            watch(destination);
            engine.advisories.announce(new Advisory.DestinationAdded(destination));
        }
    }

    /** With its messages, and a topic's subscriptions and history. */
    void delete(Destination destination, long actor, Reason reason) throws Refusal {
        List<Dispatcher> all = backlogsOf(destination);
        if (all.stream().anyMatch(each -> each.hasNamedConsumers() || each.hasUnsettled())) {
            throw new Refusal(Refusal.Kind.NOT_ALLOWED, destination + " has consumers. Close them first");
        }
        if (all.stream().anyMatch(each -> each.awaitedCommits > 0)) {
            throw new Refusal(
                    Refusal.Kind.NOT_ALLOWED, destination + " has messages in a transaction that is still undecided");
        }
        remove(destination, actor, reason);
    }

    private void remove(Destination destination, long actor, Reason reason) {
        backlogsOf(destination).forEach(each -> engine.dispatchers.delete(each, actor, reason));
        if (destination.isTopic()) {
            engine.histories.forget(destination);
            engine.gauges.forget(destination);
            engine.journal.write(actor, reason, new Change.TopicDeleted(destination));
        }
        removable.remove(destination);
        if (Advisories.covers(destination)) {
            engine.advisories.announce(new Advisory.DestinationRemoved(destination));
        }
    }

    List<Dispatcher> backlogsOf(Destination destination) {
        return engine.state.backlogs().of(destination).stream()
                .map(engine.dispatchers::of)
                .toList();
    }

    int producersOf(Destination destination) {
        return producers.getOrDefault(destination, 0);
    }

    void countProducer(Destination destination, int change) {
        producers.merge(destination, change, (had, more) -> had + more == 0 ? null : had + more);
    }

    private void watch(Destination destination) {
        long limitMs = engine.routes.of(destination).policy().removeIdleAfterMs();
        if (limitMs != DestinationPolicy.UNLIMITED && !configured.contains(destination)) {
            removable.put(destination, new Idleness(limitMs));
        }
    }

    void removeIdle() {
        long nowMs = engine.clock.elapsedMs();
        List<Destination> idle = new ArrayList<>();
        removable.forEach((destination, idleness) -> {
            long arrived = arrivedIfUnused(destination);
            if (arrived < 0 || arrived != idleness.arrived) {
                idleness.arrived = arrived;
                idleness.sinceElapsedMs = nowMs;
            } else if (nowMs - idleness.sinceElapsedMs >= idleness.limitMs) {
                idle.add(destination);
            }
        });
        idle.forEach(destination -> remove(destination, LogRecord.BROKER, Reason.DUE));
    }

    /** How many messages it has had, or -1 while anything holds on to it. */
    private long arrivedIfUnused(Destination destination) {
        Destinations known = engine.state.destinations();
        if (producers.containsKey(destination)
                || known.isSendPaused(destination)
                || known.isReceivePaused(destination)) {
            return -1;
        }
        Ledger past = known.past(destination);
        long arrived = past == null ? 0 : past.arrived();
        for (Dispatcher each : backlogsOf(destination)) {
            boolean subscription = destination.isTopic() && !each.isHistory();
            if (subscription || each.backlog.depth() > 0 || each.hasSubscribers() || each.awaitedCommits > 0) {
                return -1;
            }
            arrived += each.backlog.ledger().arrived();
        }
        return arrived;
    }
}
