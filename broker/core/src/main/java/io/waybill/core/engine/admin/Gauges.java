package io.waybill.core.engine.admin;

import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.TrafficMeter;
import io.waybill.core.engine.routing.DestinationCatalog;
import io.waybill.core.engine.routing.RoutingRules;
import io.waybill.core.engine.routing.TopicMeters;
import io.waybill.core.engine.routing.WildcardIndex;
import io.waybill.core.engine.session.ConsumerActivity;
import io.waybill.core.engine.session.EngineSubscriber;
import io.waybill.core.engine.session.QueueBinding;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entries;
import io.waybill.core.status.DestinationFigures;
import io.waybill.core.status.SubscriberFigures;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Figures for monitoring, one destination at a time, so that no question grows with the whole broker. */
final class Gauges {

    private final BrokerState state;
    private final DestinationCatalog catalog;
    private final WildcardIndex wildcards;
    private final RoutingRules rules;
    private final TopicMeters meters;

    Gauges(
            BrokerState state,
            DestinationCatalog catalog,
            WildcardIndex wildcards,
            RoutingRules rules,
            TopicMeters meters) {
        this.state = state;
        this.catalog = catalog;
        this.wildcards = wildcards;
        this.rules = rules;
        this.meters = meters;
    }

    /** A pattern that has subscriptions counts as a topic, so that they have a place. */
    List<Destination> destinations() {
        Stream<Destination> patterns = wildcards.wideTopics().filter(Gauges::isShown);
        return Stream.concat(catalog.all().stream().filter(each -> !each.isTemporary()), patterns)
                .toList();
    }

    @Nullable
    DestinationFigures figures(Destination destination) {
        if (!isShown(destination) || !catalog.exists(destination)) {
            return null;
        }
        List<Dispatcher> backlogs = backlogsOf(destination);
        TrafficMeter sum = new TrafficMeter();
        TrafficMeter published = meters.find(destination);
        if (published != null) {
            sum.sizes().add(published.sizes());
            sum.addOutflow(published);
        }
        long depth = 0;
        long inFlight = 0;
        long memoryBytes = 0;
        long diskBytes = 0;
        long oldestMs = Long.MAX_VALUE;
        for (Dispatcher each : backlogs) {
            Backlog backlog = each.backlog();
            if (!destination.isTopic()) {
                sum.sizes().add(each.meter().sizes());
            }
            sum.addOutflow(each.meter());
            depth += each.depthHere();
            inFlight += each.unsettled() - each.holds().awayCount();
            memoryBytes += backlog.bytes(false);
            diskBytes += backlog.bytes(true);
            long first = backlog.depth() == 0 ? Entries.NONE : each.firstHereFrom(0);
            oldestMs = first == Entries.NONE
                    ? oldestMs
                    : Math.min(oldestMs, backlog.entries().get(first).storedAtMs());
        }
        boolean oneTopic = destination.isTopic() && !destination.isWide();
        int consumers = consumers(oneTopic ? wildcards.subscriptionsOf(destination) : backlogs);
        return new DestinationFigures(
                destination,
                depth,
                inFlight,
                consumers,
                destination.isTopic() ? backlogs.size() : consumers,
                catalog.producersOf(destination),
                memoryBytes,
                (backlogs.isEmpty()
                                ? rules.of(destination).policy()
                                : backlogs.get(0).policy())
                        .limits()
                        .memoryBytes(),
                diskBytes,
                oldestMs == Long.MAX_VALUE ? 0 : oldestMs,
                state.destinations().isReceivePaused(destination),
                sum.dispatched(),
                sum.expired(),
                sum.sizes().spread(),
                sum.staysMs().spread());
    }

    List<SubscriberFigures> subscribers(Destination destination) {
        List<SubscriberFigures> all = new ArrayList<>();
        for (Dispatcher backlog : isShown(destination) ? backlogsOf(destination) : List.<Dispatcher>of()) {
            backlog.consumers()
                    .all()
                    .forEach(consumer ->
                            all.add(figures(backlog, QueueBinding.of(consumer).subscriber())));
            if (!backlog.hasSubscribers() && backlog.backlog().definition().name() != null) {
                all.add(figures(backlog, null));
            }
        }
        return all;
    }

    private static SubscriberFigures figures(Dispatcher from, @Nullable EngineSubscriber subscriber) {
        BacklogDefinition definition = from.backlog().definition();
        Subscription asked = subscriber == null ? null : subscriber.subscription();
        boolean shared = subscriber != null && !from.destination().isTopic();
        ConsumerActivity activity = subscriber == null ? new ConsumerActivity(0) : subscriber.activity();
        return new SubscriberFigures(
                from.destination(),
                subscriber == null
                        ? Objects.requireNonNullElse(definition.clientId(), "")
                        : subscriber.subscription().owner(subscriber.session().client()),
                definition.name(),
                subscriber == null ? null : subscriber.session().client().connectionId(),
                asked == null ? null : asked.consumerId(),
                asked == null ? definition.selector() : asked.selector(),
                subscriber == null ? 0 : subscriber.credit().prefetch(),
                asked != null && asked.exclusive(),
                asked != null && asked.retroactive(),
                shared ? 0 : from.backlog().depth() - from.unsettled(),
                subscriber == null ? 0 : subscriber.credit().held(),
                shared ? activity.dispatched() : from.meter().sizes().spread().count(),
                shared ? activity.dispatched() : from.meter().dispatched(),
                shared
                        ? activity.acknowledged()
                        : from.meter().staysMs().spread().count());
    }

    private List<Dispatcher> backlogsOf(Destination destination) {
        return catalog.backlogsOf(destination).stream()
                .filter(each -> !each.isHistory())
                .toList();
    }

    private static int consumers(List<Dispatcher> backlogs) {
        return backlogs.stream().mapToInt(each -> each.consumers().all().size()).sum();
    }

    private static boolean isShown(Destination destination) {
        return !destination.isTemporary() && !SystemQueues.isInternal(destination);
    }
}
