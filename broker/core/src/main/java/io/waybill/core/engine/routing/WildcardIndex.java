package io.waybill.core.engine.routing;

import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.VirtualTopic;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BacklogKind;
import io.waybill.core.state.BrokerState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which backlogs a name finds by pattern: a topic's subscriptions, and the queues that collect a virtual topic. */
public final class WildcardIndex implements Dispatchers.Observer {
    private static final DestinationMatcher ADVISORIES =
            new DestinationMatcher(List.of(Destination.topic(Destination.ADVISORY_PREFIX + ">")));

    /** The subscriptions to one name. Every stock client has the same. */
    private record Audience(DestinationMatcher topics, Set<Dispatcher> subscriptions) {}

    private final BrokerState state;
    private final Dispatchers dispatchers;
    private final Set<Dispatcher> queues = new LinkedHashSet<>();
    private final PatternTrie<Dispatcher> topicPatterns = new PatternTrie<>();
    private final PatternTrie<Dispatcher> temporaryPatterns = new PatternTrie<>();
    private final Map<Destination, Audience> advisoryAudiences = new LinkedHashMap<>();
    private final List<VirtualQueueIndex> virtualQueues = new ArrayList<>();

    /** A list can match one topic in several ways. */
    private int compositeSubscriptions;

    WildcardIndex(BrokerState state, Dispatchers dispatchers, List<VirtualTopic> virtualTopics) {
        this.state = state;
        this.dispatchers = dispatchers;
        follow(virtualTopics);
    }

    /** A new rule's index must be whole before the next send, so it is filled at once. */
    void follow(List<VirtualTopic> virtualTopics) {
        virtualQueues.removeIf(index -> !virtualTopics.contains(index.rule));
        for (VirtualTopic virtual : virtualTopics) {
            if (indexOf(virtual) == null) {
                var index = new VirtualQueueIndex(virtual);
                queues.forEach(index::add);
                virtualQueues.add(index);
            }
        }
    }

    private @Nullable VirtualQueueIndex indexOf(VirtualTopic rule) {
        for (VirtualQueueIndex index : virtualQueues) {
            if (Objects.equals(index.rule, rule)) {
                return index;
            }
        }
        return null;
    }

    @Override
    public void added(Dispatcher dispatcher) {
        Destination destination = dispatcher.destination();
        if (isQueue(dispatcher)) {
            queues.add(dispatcher);
            virtualQueues.forEach(index -> index.add(dispatcher));
        }
        if (isWideSubscription(dispatcher)) {
            destination
                    .parts()
                    .forEach(part -> patternsOf(part).add(DestinationPattern.lenient(part.name()), dispatcher));
            compositeSubscriptions += destination.isComposite() ? 1 : 0;
        }
        if (isWideSubscription(dispatcher) || (destination.isAdvisoryTopic() && !dispatcher.isHistory())) {
            var topics = new DestinationMatcher(destination.parts());
            if (topics.overlaps(ADVISORIES)) {
                advisoryAudiences
                        .computeIfAbsent(destination, unused -> new Audience(topics, new LinkedHashSet<>()))
                        .subscriptions()
                        .add(dispatcher);
            }
        }
    }

    @Override
    public void removing(Dispatcher dispatcher) {
        Destination destination = dispatcher.destination();
        if (queues.remove(dispatcher)) {
            virtualQueues.forEach(index -> index.remove(dispatcher));
        }
        if (isWideSubscription(dispatcher)) {
            destination
                    .parts()
                    .forEach(part -> patternsOf(part).remove(DestinationPattern.lenient(part.name()), dispatcher));
            compositeSubscriptions -= destination.isComposite() ? 1 : 0;
        }
        advisoryAudiences.computeIfPresent(
                destination,
                (unused, audience) -> audience.subscriptions().remove(dispatcher)
                                && audience.subscriptions().isEmpty()
                        ? null
                        : audience);
    }

    private static boolean isQueue(Dispatcher dispatcher) {
        return dispatcher.destination().kind() == Destination.Kind.QUEUE
                && !SystemQueues.isHidden(dispatcher.destination());
    }

    private static boolean isWideSubscription(Dispatcher dispatcher) {
        return dispatcher.backlog().kind() == BacklogKind.SUBSCRIPTION
                && dispatcher.destination().isWide();
    }

    private PatternTrie<Dispatcher> patternsOf(Destination topic) {
        return topic.isTemporary() ? temporaryPatterns : topicPatterns;
    }

    /** The topic's own subscriptions and history, and those whose pattern takes it in. */
    public List<Dispatcher> subscriptionsOf(Destination topic) {
        List<Backlog> own = state.backlogs().of(topic);
        List<Dispatcher> found = new ArrayList<>(own.size());
        boolean isWide = !own.isEmpty() && topic.isWide();
        for (Backlog backlog : own) {
            if (!isWide || backlog.kind() == BacklogKind.HISTORY) {
                found.add(dispatchers.of(backlog));
            }
        }
        PatternTrie<Dispatcher> patterns = patternsOf(topic);
        if (!patterns.isEmpty()) {
            int exact = found.size();
            patterns.match(topic.name(), found);
            if (compositeSubscriptions > 0 && found.size() > exact + 1) {
                return new ArrayList<>(new LinkedHashSet<>(found));
            }
        }
        return found;
    }

    /** Whether {@link #subscriptionsOf} finds it for that topic. */
    static boolean takes(Dispatcher backlog, Destination topic) {
        return isWideSubscription(backlog)
                ? new DestinationMatcher(backlog.destination().parts()).includes(topic)
                : backlog.destination().equals(topic);
    }

    /** Every subscription that could get something published on an advisory topic of this pattern. */
    public List<Dispatcher> subscriptionsToAdvisories(Destination topics) {
        DestinationMatcher matcher = new DestinationMatcher(List.of(topics));
        return advisoryAudiences.values().stream()
                .filter(audience -> matcher.overlaps(audience.topics()))
                .flatMap(audience -> audience.subscriptions().stream())
                .toList();
    }

    List<Dispatcher> queuesOf(RoutingRules.VirtualQueues virtual) {
        return Objects.requireNonNull(indexOf(virtual.rule())).queuesOf(virtual);
    }

    /** Those that are not temporary, oldest first. */
    public Collection<Dispatcher> queues() {
        return Collections.unmodifiableSet(queues);
    }
}
