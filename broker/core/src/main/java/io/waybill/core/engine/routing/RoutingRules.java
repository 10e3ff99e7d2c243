package io.waybill.core.engine.routing;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.policy.Composite;
import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.Policies;
import io.waybill.core.policy.Routing;
import io.waybill.core.policy.VirtualTopic;
import io.waybill.core.port.Selector;
import io.waybill.core.port.Selectors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the configuration says about sends to each destination, worked out once. */
public final class RoutingRules {

    /** A routing path that is longer than this is taken for a loop. */
    static final int MAX_PATH = 64;

    private static final int MAX_REMEMBERED = 10_000;

    record Forward(Destination to, @Nullable Selector selector, boolean needsRight) {
        boolean takes(Message message) {
            return selector == null || selector.matches(message, 0);
        }
    }

    /** The queues that collect one virtual topic. One whose name has wildcards collects every topic that they match. */
    record VirtualQueues(
            VirtualTopic rule, Destination topic, DestinationPattern ofAnyTopic, DestinationPattern ofThisTopic) {

        boolean includes(Destination queue) {
            return ofThisTopic.matches(queue.name())
                    || (queue.hasWildcard()
                            && ofAnyTopic.matches(queue.name())
                            && ofThisTopic.overlaps(DestinationPattern.lenient(queue.name())));
        }
    }

    /**
     * The rules for one destination.
     *
     * @param path the destination itself, then those that its messages are forwarded through
     * @param keeps whether it gets a message that it also copies to {@code forwards}
     * @param keepsUnmatched whether it gets one that goes to none of them
     * @param mirrors the topics that get a copy of what it keeps
     * @param homes the brokers that a queue lives on, or none for wherever it is sent
     */
    public record Rules(
            DestinationPolicy policy,
            List<Destination> path,
            List<Forward> forwards,
            boolean keeps,
            boolean keepsUnmatched,
            List<Destination> mirrors,
            List<VirtualQueues> virtualQueues,
            List<String> homes) {

        /** Whether the configuration sends its messages anywhere else. */
        public boolean diverts() {
            return !homes.isEmpty() || divertsHere();
        }

        /** The same, but its homes do not count. */
        public boolean divertsHere() {
            return path.size() > 1
                    || !forwards.isEmpty()
                    || !keeps
                    || policy.route().mediation() != null;
        }

        /** Whether that message, sent to it, is copied straight to that queue. */
        public boolean copies(Message message, Destination queue) {
            return virtualQueues.stream().anyMatch(virtual -> virtual.includes(queue))
                    || forwards.stream().anyMatch(forward -> forward.to().equals(queue) && forward.takes(message));
        }

        /** Whether a send to it does more than add a message to it. */
        public boolean needsRouting() {
            return diverts() || !mirrors.isEmpty();
        }
    }

    private record Copying(DestinationMatcher from, List<Forward> to, Composite.Keeps keeps) {}

    private final Policies policies;
    private final String brokerName;
    private final Selectors selectors;
    private List<VirtualTopic> virtualTopics = List.of();
    private final List<Copying> composites = new ArrayList<>();
    private final Map<Destination, Rules> remembered = new HashMap<>();

    public RoutingRules(Policies policies, Selectors selectors, String brokerName) {
        this.policies = policies;
        this.brokerName = brokerName;
        this.selectors = selectors;
        reload();
    }

    /** Forgets what it has worked out from the policies. */
    void reload() {
        remembered.clear();
        composites.clear();
        Routing routing = policies.broker().routing();
        virtualTopics = routing.virtualTopics();
        for (Composite composite : routing.composites()) {
            List<Forward> to = composite.to().stream()
                    .map(target -> new Forward(
                            target.destination(),
                            target.selector() == null ? null : selectors.compile(target.selector()),
                            composite.needsRights()))
                    .toList();
            composites.add(new Copying(new DestinationMatcher(List.of(composite.from())), to, composite.keeps()));
        }
    }

    /** Whether the configuration sends its messages somewhere else, not counting the homes of a queue that also lives here. */
    public boolean leadsAway(Destination destination) {
        Rules its = of(destination);
        return its.homes().contains(brokerName) ? its.divertsHere() : its.diverts();
    }

    public String brokerName() {
        return brokerName;
    }

    List<VirtualTopic> virtualTopics() {
        return virtualTopics;
    }

    public Rules of(Destination destination) {
        if (destination.name().length() > Addresses.MAX_NAME_CHARS) {
            return workOut(destination);
        }
        if (remembered.size() >= MAX_REMEMBERED) {
            remembered.clear();
        }
        return remembered.computeIfAbsent(destination, this::workOut);
    }

    /** Whether that queue collects a virtual topic by the selectors of its consumers, present or not. */
    public boolean remembersSelectors(Destination queue) {
        return queue.kind() == Destination.Kind.QUEUE
                && virtualTopics.stream()
                        .anyMatch(virtual -> virtual.selectorAware()
                                && virtual.remembersSelectors()
                                && queuesFor(virtual, virtual.topics().toString())
                                        .matches(queue.name()));
    }

    /** Whether a consumer of this pattern needs a queue of that very name, to collect virtual topics. */
    public boolean collectsVirtualTopics(Destination queuePattern) {
        return virtualTopics.stream()
                .anyMatch(virtual ->
                        queuesFor(virtual, virtual.topics().toString()).matches(queuePattern.name()));
    }

    private Rules workOut(Destination destination) {
        DestinationPolicy policy = policies.of(destination);
        List<Copying> copying = composites.stream()
                .filter(each -> each.from().includes(destination))
                .toList();
        List<Forward> forwards =
                copying.stream().flatMap(each -> each.to().stream()).toList();
        boolean keeps =
                copying.isEmpty() || copying.stream().anyMatch(each -> each.keeps() == Composite.Keeps.EVERYTHING);
        boolean keepsUnmatched = copying.stream().anyMatch(each -> each.keeps() == Composite.Keeps.UNMATCHED);
        List<String> homes =
                destination.kind() == Destination.Kind.QUEUE ? policies.homes().homesOf(destination.name()) : List.of();
        return new Rules(
                policy,
                path(destination, policy),
                forwards,
                keeps,
                keepsUnmatched,
                mirrors(destination),
                virtualQueues(destination),
                homes);
    }

    private List<Destination> mirrors(Destination queue) {
        if (queue.kind() != Destination.Kind.QUEUE || queue.isWide() || SystemQueues.includes(queue)) {
            return List.of();
        }
        return policies.broker().routing().mirrors().stream()
                .filter(mirror -> mirror.queues().matches(queue.name()))
                .map(mirror -> Destination.topic(mirror.prefix() + queue.name() + mirror.postfix()))
                .toList();
    }

    /** The stop that ends a path may start another; the paths of the stops before it do not count. */
    private List<Destination> path(Destination start, DestinationPolicy policy) {
        List<Destination> path = new ArrayList<>(List.of(start));
        for (List<Destination> more = policy.route().forward();
                !more.isEmpty() && path.size() <= MAX_PATH;
                more = policies.of(path.get(path.size() - 1)).route().forward()) {
            path.addAll(more);
        }
        return List.copyOf(path);
    }

    private List<VirtualQueues> virtualQueues(Destination topic) {
        if (topic.kind() != Destination.Kind.TOPIC || topic.isAdvisoryTopic()) {
            return List.of();
        }
        return virtualTopics.stream()
                .filter(virtual -> virtual.topics().matches(topic.name()))
                .map(virtual -> new VirtualQueues(
                        virtual,
                        topic,
                        queuesFor(virtual, virtual.topics().toString()),
                        queuesFor(virtual, topic.name())))
                .toList();
    }

    private static DestinationPattern queuesFor(VirtualTopic virtual, String topic) {
        return DestinationPattern.lenient(virtual.prefix() + topic + virtual.postfix());
    }
}
