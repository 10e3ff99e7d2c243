package io.waybill.core.engine.admin;

import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.api.Walk;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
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
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BacklogKind;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Ledger;
import io.waybill.core.status.DestinationFigures;
import io.waybill.core.status.SubscriberFigures;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Figures for monitoring. Each method adds its work to a walk. */
final class Gauges {

    private final BrokerState state;
    private final Dispatchers dispatchers;
    private final DestinationCatalog catalog;
    private final WildcardIndex wildcards;
    private final RoutingRules rules;
    private final TopicMeters meters;

    Gauges(
            BrokerState state,
            Dispatchers dispatchers,
            DestinationCatalog catalog,
            WildcardIndex wildcards,
            RoutingRules rules,
            TopicMeters meters) {
        this.state = state;
        this.dispatchers = dispatchers;
        this.catalog = catalog;
        this.wildcards = wildcards;
        this.rules = rules;
        this.meters = meters;
    }

    /** A pattern that has subscriptions counts as a topic, so that they have a place. */
    void destinations(Walk walk, Consumer<Destination> visitor) {
        catalog.visitPermanent(walk, visitor);
        Set<Destination> patterns = new HashSet<>();
        walk.each(state.backlogs().all(), backlog -> {
            Destination topic = backlog.definition().destination();
            if (topic.isTopic() && topic.isWide() && isShown(topic) && patterns.add(topic)) {
                visitor.accept(topic);
            }
        });
    }

    /** There are none if there is no such queue or topic. */
    void figures(Destination destination, Walk walk, Consumer<DestinationFigures> done) {
        if (isShown(destination) && catalog.exists(destination)) {
            Sum sum = new Sum(destination);
            visitBacklogs(destination, walk, sum::add);
            if (destination.isTopic() && !destination.isWide()) {
                walk.each(
                        wildcards.subscriptionsOf(destination),
                        each -> sum.consumers += each.consumers().all().size());
            } else {
                visitBacklogs(
                        destination,
                        walk,
                        each -> sum.consumers += each.consumers().all().size());
            }
            walk.then(() -> done.accept(sum.figures()));
        }
    }

    void subscribers(Destination destination, Walk walk, Consumer<SubscriberFigures> visitor) {
        if (!isShown(destination)) {
            return;
        }
        visitBacklogs(destination, walk, backlog -> {
            if (!backlog.hasSubscribers() && backlog.backlog().definition().name() != null) {
                visitor.accept(figures(backlog, null));
            }
            walk.each(backlog.consumers().all(), consumer -> {
                EngineSubscriber subscriber = QueueBinding.of(consumer).subscriber();
                if (subscriber.isOpen()) {
                    visitor.accept(figures(backlog, subscriber));
                }
            });
        });
    }

    private final class Sum {
        private final Destination destination;
        private final TrafficMeter traffic = new TrafficMeter();
        private @Nullable DestinationPolicy policy;
        private int backlogs;
        private long depth;
        private long inFlight;
        private long forwarded;
        private long memoryBytes;
        private long diskBytes;
        private long oldestMs = Long.MAX_VALUE;
        int consumers;

        Sum(Destination destination) {
            this.destination = destination;
            TrafficMeter published = meters.find(destination);
            if (published != null) {
                traffic.sizes().add(published.sizes());
                traffic.addOutflow(published);
            }
        }

        void add(Dispatcher each) {
            Backlog backlog = each.backlog();
            if (!destination.isTopic()) {
                traffic.sizes().add(each.meter().sizes());
            }
            traffic.addOutflow(each.meter());
            policy = policy == null ? each.policy() : policy;
            backlogs++;
            depth += each.depthHere();
            inFlight += each.unsettled() - each.holds().awayCount();
            forwarded += backlog
                    .ledger()
                    .linesWith(Reason.FORWARDED, each.holds().awayCount())
                    .stream()
                    .filter(line -> line.reason() == Reason.FORWARDED)
                    .mapToLong(Ledger.Line::count)
                    .sum();
            memoryBytes += backlog.bytes(false);
            diskBytes += backlog.bytes(true);
            long first = each.depthHere() == 0 ? Entries.NONE : each.firstHereFrom(0);
            if (first != Entries.NONE) {
                oldestMs = Math.min(oldestMs, backlog.entries().get(first).storedAtMs());
            }
        }

        DestinationFigures figures() {
            return new DestinationFigures(
                    destination,
                    depth,
                    inFlight,
                    consumers,
                    destination.isTopic() ? backlogs : consumers,
                    catalog.producersOf(destination),
                    memoryBytes,
                    (policy == null ? rules.of(destination).policy() : policy)
                            .limits()
                            .memoryBytes(),
                    diskBytes,
                    oldestMs == Long.MAX_VALUE ? 0 : oldestMs,
                    state.destinations().isReceivePaused(destination),
                    traffic.dispatched(),
                    traffic.expired(),
                    forwarded,
                    traffic.sizes().spread(),
                    traffic.staysMs().spread());
        }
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

    private void visitBacklogs(Destination destination, Walk walk, Consumer<Dispatcher> visitor) {
        walk.each(state.backlogs().of(destination), backlog -> {
            if (backlog.kind() != BacklogKind.HISTORY && state.backlogs().find(backlog.id()) != null) {
                visitor.accept(dispatchers.of(backlog));
            }
        });
    }

    private static boolean isShown(Destination destination) {
        return !destination.isTemporary() && !SystemQueues.isInternal(destination);
    }
}
