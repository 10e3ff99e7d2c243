package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Entries;
import io.waybill.core.status.DestinationFigures;
import io.waybill.core.status.SubscriberFigures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Figures for monitoring, one destination at a time, so that no question grows with the whole broker. */
final class Gauges {

    private final Engine engine;

    /** What was published to each known topic, and what left its subscriptions that have ended. */
    private final Map<Destination, Meter> topics = new HashMap<>();

    Gauges(Engine engine) {
        this.engine = engine;
    }

    /** A send was accepted. A queue counts its own arrivals. */
    void sent(Destination destination, int size) {
        if (destination.isTopic()) {
            Meter meter = meterOf(destination);
            if (meter != null) {
                meter.sizes.add(size);
            } else if (destination.isComposite()) {
                destination.parts().forEach(part -> sent(part, size));
            }
        }
    }

    void deleted(Dispatcher backlog) {
        Meter topic = backlog.destination().isTopic() && !backlog.isHistory() ? meterOf(backlog.destination()) : null;
        if (topic != null) {
            topic.addOutflow(backlog.meter);
        }
    }

    void forget(Destination topic) {
        topics.remove(topic);
    }

    /** A pattern that has subscriptions counts as a topic, so that they have a place. */
    List<Destination> destinations() {
        Stream<Destination> patterns = engine.wildcards.wideTopics().filter(Gauges::isShown);
        return Stream.concat(engine.catalog.all().stream().filter(each -> !each.isTemporary()), patterns)
                .toList();
    }

    @Nullable
    DestinationFigures figures(Destination destination) {
        if (!isShown(destination) || !engine.catalog.exists(destination)) {
            return null;
        }
        List<Dispatcher> backlogs = backlogsOf(destination);
        Meter sum = new Meter();
        Meter published = topics.get(destination);
        if (published != null) {
            sum.sizes.add(published.sizes);
            sum.addOutflow(published);
        }
        long depth = 0;
        long inFlight = 0;
        long memoryBytes = 0;
        long diskBytes = 0;
        long oldestMs = Long.MAX_VALUE;
        for (Dispatcher each : backlogs) {
            Backlog backlog = each.backlog;
            if (!destination.isTopic()) {
                sum.sizes.add(each.meter.sizes);
            }
            sum.addOutflow(each.meter);
            depth += each.depthHere();
            inFlight += each.unsettled() - each.loans.awayCount();
            memoryBytes += backlog.bytes(false);
            diskBytes += backlog.bytes(true);
            long first = backlog.depth() == 0 ? Entries.NONE : each.firstHereFrom(0);
            oldestMs = first == Entries.NONE
                    ? oldestMs
                    : Math.min(oldestMs, backlog.entries().get(first).storedAtMs());
        }
        boolean oneTopic = destination.isTopic() && !Reach.isWide(destination);
        int consumers = seats(oneTopic ? engine.wildcards.subscriptionsOf(destination) : backlogs);
        return new DestinationFigures(
                destination,
                depth,
                inFlight,
                consumers,
                destination.isTopic() ? backlogs.size() : consumers,
                engine.catalog.producersOf(destination),
                memoryBytes,
                (backlogs.isEmpty() ? engine.routes.of(destination).policy() : backlogs.get(0).policy)
                        .limits()
                        .memoryBytes(),
                diskBytes,
                oldestMs == Long.MAX_VALUE ? 0 : oldestMs,
                engine.state.destinations().isReceivePaused(destination),
                sum.dispatched,
                sum.expired,
                sum.sizes.spread(),
                sum.staysMs.spread());
    }

    List<SubscriberFigures> subscribers(Destination destination) {
        List<SubscriberFigures> all = new ArrayList<>();
        for (Dispatcher backlog : isShown(destination) ? backlogsOf(destination) : List.<Dispatcher>of()) {
            backlog.roster.all().forEach(seat -> all.add(figures(backlog, seat.subscriber)));
            if (!backlog.hasSubscribers() && backlog.backlog.definition().name() != null) {
                all.add(figures(backlog, null));
            }
        }
        return all;
    }

    private static SubscriberFigures figures(Dispatcher from, @Nullable Subscriber subscriber) {
        BacklogDefinition definition = from.backlog.definition();
        Subscription asked = subscriber == null ? null : subscriber.subscription;
        boolean shared = subscriber != null && !from.destination().isTopic();
        Activity activity = subscriber == null ? new Activity(0) : subscriber.activity;
        return new SubscriberFigures(
                from.destination(),
                subscriber == null
                        ? Objects.requireNonNullElse(definition.clientId(), "")
                        : subscriber.client.info.clientId(),
                definition.name(),
                subscriber == null ? null : subscriber.client.info.connectionId(),
                asked == null ? null : asked.consumerId(),
                asked == null ? definition.selector() : asked.selector(),
                subscriber == null ? 0 : subscriber.prefetch(),
                asked != null && asked.exclusive(),
                asked != null && asked.retroactive(),
                shared ? 0 : from.backlog.depth() - from.unsettled(),
                subscriber == null ? 0 : subscriber.heldCount(),
                shared ? activity.dispatched : from.meter.sizes.spread().count(),
                shared ? activity.dispatched : from.meter.dispatched,
                shared ? activity.acknowledged : from.meter.staysMs.spread().count());
    }

    private @Nullable Meter meterOf(Destination topic) {
        Meter meter = topics.get(topic);
        if (meter == null && engine.state.destinations().isKnown(topic)) {
            meter = new Meter();
            topics.put(topic, meter);
        }
        return meter;
    }

    private List<Dispatcher> backlogsOf(Destination destination) {
        return engine.catalog.backlogsOf(destination).stream()
                .filter(each -> !each.isHistory())
                .toList();
    }

    private static int seats(List<Dispatcher> backlogs) {
        return backlogs.stream().mapToInt(each -> each.roster.all().size()).sum();
    }

    private static boolean isShown(Destination destination) {
        return !destination.isTemporary() && Advisories.covers(destination);
    }
}
