package io.waybill.monitoring;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Destination;
import io.waybill.core.status.DestinationFigures;
import io.waybill.core.status.SubscriberFigures;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Finds the MBeans that one asker may see. They are made as they are asked for, and need no MBean server. */
public final class BeanFinder {

    private record DestinationView(BeanFinder beans, DestinationFigures figures) {

        long memoryLimit() {
            return UsageFigures.memoryLimit(figures.memoryLimitBytes(), beans.reader.broker.limits());
        }

        ObjectName[] subscriptions() {
            return beans
                    .reader
                    .subscribers(figures.subscribers() == 0 ? List.of() : List.of(figures.destination()))
                    .stream()
                    .map(beans.names::of)
                    .toArray(ObjectName[]::new);
        }
    }

    private static final BeanType<DestinationView> TOPIC = destination("A topic");
    private static final BeanType<DestinationView> QUEUE =
            QueueOperations.addTo(destination("A queue"), view -> view.figures.destination());

    private static final BeanType<SubscriberFigures> SUBSCRIPTION = new BeanType<SubscriberFigures>(
                    "A consumer, or a durable subscription")
            .text("DestinationName", each -> each.destination().name())
            .flag("DestinationQueue", each -> !each.destination().isTopic())
            .flag("DestinationTopic", each -> each.destination().isTopic())
            .text("ClientId", SubscriberFigures::clientId)
            .text("ConnectionId", BeanFinder::connectionOf)
            .text("SubscriptionName", SubscriberFigures::durableName)
            .text("Selector", SubscriberFigures::selector)
            .flag("Active", SubscriberFigures::isActive)
            .flag("Durable", each -> each.durableName() != null)
            .flag("Exclusive", SubscriberFigures::exclusive)
            .flag("Retroactive", SubscriberFigures::retroactive)
            .integer("PrefetchSize", SubscriberFigures::prefetch)
            .integer("PendingQueueSize", each -> (int) Math.min(each.pending(), Integer.MAX_VALUE))
            .integer("DispatchedQueueSize", SubscriberFigures::held)
            .integer("MessageCountAwaitingAcknowledge", SubscriberFigures::held)
            .count("EnqueueCounter", SubscriberFigures::enqueued)
            .count("DispatchedCounter", SubscriberFigures::dispatched)
            .count("DequeueCounter", SubscriberFigures::dequeued)
            .action("destroy", List.of(), (on, each, args) -> {
                if (each.durableName() == null) {
                    throw new Refusal(Refusal.Kind.NOT_ALLOWED, "Only a durable subscription can be destroyed");
                }
                on.deleteSubscription(each.clientId(), each.durableName());
            });

    private final StatusReader reader;
    private final BeanNames names;

    public BeanFinder(StatusReader reader) {
        this.reader = reader;
        this.names = new BeanNames(reader.broker);
    }

    private static BeanType<DestinationView> destination(String description) {
        return new BeanType<DestinationView>(description)
                .text("Name", view -> view.figures.destination().name())
                .count("QueueSize", view -> view.figures.depth())
                .count("InFlightCount", view -> view.figures.inFlight())
                .count("EnqueueCount", view -> view.figures.enqueued())
                .count("DequeueCount", view -> view.figures.dequeued())
                .count("DispatchCount", view -> view.figures.dispatched())
                .count("ExpiredCount", view -> view.figures.expired())
                .count("ForwardCount", view -> view.figures.forwarded())
                .count("ConsumerCount", view -> view.figures.consumers())
                .count("ProducerCount", view -> view.figures.producers())
                .count("MemoryUsageByteCount", view -> view.figures.memoryBytes())
                .count("MemoryLimit", DestinationView::memoryLimit)
                .integer(
                        "MemoryPercentUsage",
                        view -> UsageFigures.percent(view.figures.memoryBytes(), view.memoryLimit()))
                .count("StoreMessageSize", view -> view.figures.diskBytes())
                .real("AverageEnqueueTime", view -> view.figures.staysMs().mean())
                .count("MinEnqueueTime", view -> view.figures.staysMs().min())
                .count("MaxEnqueueTime", view -> view.figures.staysMs().max())
                .count("AverageMessageSize", view -> (long) view.figures.sizes().mean())
                .count("MinMessageSize", view -> view.figures.sizes().min())
                .count("MaxMessageSize", view -> view.figures.sizes().max())
                .flag("Paused", view -> view.figures.receivePaused())
                .beans("Subscriptions", DestinationView::subscriptions);
    }

    /** For a name or a pattern. Of two whose names come out the same, it finds one. */
    public List<BeanSnapshot<?>> matching(ObjectName pattern) {
        boolean anyKeys = pattern.isPropertyListPattern();
        List<BeanSnapshot<?>> found = new ArrayList<>(ofTheBroker());
        if (anyKeys || pattern.getKeyProperty("destinationName") != null) {
            found.addAll(of(candidates(pattern), anyKeys || pattern.getKeyProperty("endpoint") != null));
        }
        Set<ObjectName> seen = new HashSet<>();
        return found.stream()
                .filter(bean -> pattern.apply(bean.name()) && seen.add(bean.name()))
                .toList();
    }

    /** A {@link SecurityException} says that the caller lacks a right. */
    public @Nullable Object invoke(Caller caller, ObjectName name, String operation, List<?> arguments)
            throws JMException {
        if (name.isPattern()) {
            throw new IllegalArgumentException("An operation needs the name of one MBean, not a pattern");
        }
        return matching(name).stream()
                .findFirst()
                .orElseThrow(() -> new InstanceNotFoundException(name.toString()))
                .invoke(new BeanOperations(reader.broker, caller), operation, arguments);
    }

    List<BeanSnapshot<?>> ofTheBroker() {
        BrokerView view = new BrokerView(reader);
        return List.of(
                new BeanSnapshot<>(names.broker(), BrokerView.BROKER, null, view, this::brokerNow),
                new BeanSnapshot<>(names.health(), BrokerView.HEALTH, null, view, this::brokerNow));
    }

    List<BeanSnapshot<?>> of(List<Destination> destinations, boolean withSubscribers) {
        List<BeanSnapshot<?>> beans = new ArrayList<>();
        List<Destination> subscribed = new ArrayList<>();
        for (DestinationFigures figures : reader.figures(destinations)) {
            beans.add(bean(figures));
            if (withSubscribers && figures.subscribers() > 0) {
                subscribed.add(figures.destination());
            }
        }
        reader.subscribers(subscribed).forEach(subscriber -> beans.add(bean(subscriber)));
        return beans;
    }

    static String connectionOf(SubscriberFigures subscriber) {
        return Objects.requireNonNullElse(subscriber.connectionId(), "NOTSET");
    }

    /** A tool that watches one queue costs one look-up, unless encoding has changed that queue's name. */
    private List<Destination> candidates(ObjectName pattern) {
        String name = pattern.getKeyProperty("destinationName");
        if (name == null || pattern.isPropertyValuePattern("destinationName")) {
            return reader.destinations(any -> true);
        }
        if (!pattern.isPattern()) {
            boolean topic = "Topic".equals(pattern.getKeyProperty("destinationType"));
            List<Destination> asSpelt = List.of(topic ? Destination.topic(name) : Destination.queue(name));
            if (!reader.figures(asSpelt).isEmpty()) {
                return asSpelt;
            }
        }
        return reader.destinations(each -> BeanNames.encode(each.name()).equals(name));
    }

    private Optional<BrokerView> brokerNow() {
        return Optional.of(new BrokerView(reader));
    }

    private BeanSnapshot<?> bean(DestinationFigures figures) {
        Destination destination = figures.destination();
        return new BeanSnapshot<>(
                names.of(destination),
                destination.isTopic() ? TOPIC : QUEUE,
                destination,
                new DestinationView(this, figures),
                () -> reader.figures(List.of(destination)).stream()
                        .findFirst()
                        .map(now -> new DestinationView(this, now)));
    }

    private BeanSnapshot<?> bean(SubscriberFigures subscriber) {
        Destination destination = subscriber.destination();
        return new BeanSnapshot<>(
                names.of(subscriber),
                SUBSCRIPTION,
                destination,
                subscriber,
                () -> reader.subscribers(List.of(destination)).stream()
                        .filter(now -> isSame(now, subscriber))
                        .findFirst());
    }

    private static boolean isSame(SubscriberFigures one, SubscriberFigures other) {
        return one.clientId().equals(other.clientId())
                && Objects.equals(one.durableName(), other.durableName())
                && (one.durableName() != null || Objects.equals(one.consumerId(), other.consumerId()));
    }
}
