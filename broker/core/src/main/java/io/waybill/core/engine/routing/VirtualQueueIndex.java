package io.waybill.core.engine.routing;

import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.VirtualTopic;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the queues that collect a topic under one rule for virtual topics, without a look at the other queues. */
final class VirtualQueueIndex {
    private static final int MAX_REMEMBERED = 10_000;
    private static final DestinationPattern ANY = DestinationPattern.parse(">");

    final VirtualTopic rule;
    /** How many parts of a queue's name the prefix and the postfix stand for, or -1 if that is not a whole number. */
    private final int prefixParts;

    private final int postfixParts;
    private final DestinationPattern prefixed;

    /** Each queue under a pattern that takes in all the topics that it can collect. */
    private final PatternTrie<Dispatcher> byTopic = new PatternTrie<>();

    private final Set<Dispatcher> all = new LinkedHashSet<>();
    private Map<String, List<Dispatcher>> remembered = new HashMap<>();

    VirtualQueueIndex(VirtualTopic rule) {
        this.rule = rule;
        this.prefixParts = wholeParts(rule.prefix(), rule.prefix().endsWith("."));
        this.postfixParts = wholeParts(rule.postfix(), rule.postfix().startsWith("."));
        this.prefixed = prefixParts < 0 ? ANY : DestinationPattern.lenient(rule.prefix() + ">");
    }

    private static int wholeParts(String affix, boolean joinsAtADot) {
        return affix.isEmpty() || (joinsAtADot && !affix.contains(">"))
                ? (int) affix.chars().filter(each -> each == '.').count()
                : -1;
    }

    void add(Dispatcher queue) {
        if (prefixed.matches(queue.destination().name())) {
            all.add(queue);
            byTopic.add(topicsOf(queue.destination()), queue);
            remembered = new HashMap<>();
        }
    }

    void remove(Dispatcher queue) {
        if (all.remove(queue)) {
            byTopic.remove(topicsOf(queue.destination()), queue);
            remembered = new HashMap<>();
        }
    }

    private DestinationPattern topicsOf(Destination queue) {
        List<String> parts = DestinationPattern.lenient(queue.name()).parts();
        int end = parts.size() - postfixParts;
        return prefixParts < 0 || postfixParts < 0 || end <= prefixParts || (postfixParts > 0 && parts.contains(">"))
                ? ANY
                : DestinationPattern.lenient(String.join(".", parts.subList(prefixParts, end)));
    }

    /** Oldest first. */
    List<Dispatcher> queuesOf(RoutingRules.VirtualQueues virtual) {
        if (remembered.size() >= MAX_REMEMBERED || virtual.topic().name().length() > Addresses.MAX_NAME_CHARS) {
            remembered.clear();
        }
        return remembered.computeIfAbsent(virtual.topic().name(), topic -> {
            List<Dispatcher> found = new ArrayList<>();
            if (virtual.topic().hasWildcard()) {
                found.addAll(all);
            } else {
                byTopic.match(topic, found);
            }
            found.removeIf(queue -> !virtual.includes(queue.destination()));
            found.sort(Comparator.comparingInt(queue -> queue.backlog().id()));
            return found;
        });
    }
}
