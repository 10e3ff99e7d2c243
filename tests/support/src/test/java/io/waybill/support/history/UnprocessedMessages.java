package io.waybill.support.history;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The confirmed messages that no application has processed yet. Its history guards it. */
final class UnprocessedMessages {
    private final Map<QueuedCopy, Long> confirmedUs = new LinkedHashMap<>();
    private final Set<QueuedCopy> processed = new HashSet<>();
    private final Map<MessageSource, Integer> sizes = new HashMap<>();
    private final Set<QueuedCopy.Group> stalled = new HashSet<>();

    void add(QueuedCopy copy) {
        if (!processed.contains(copy) && !isStalled(copy.group()) && !confirmedUs.containsKey(copy)) {
            confirmedUs.put(copy, EventClock.nowUs());
            sizes.merge(copy.source(), 1, Integer::sum);
        }
    }

    void remove(QueuedCopy copy) {
        processed.add(copy);
        if (confirmedUs.remove(copy) != null) {
            sizes.merge(copy.source(), -1, Integer::sum);
        }
    }

    int size(MessageSource source) {
        return sizes.getOrDefault(source, 0);
    }

    List<QueuedCopy> confirmedBefore(long us) {
        return confirmedUs.entrySet().stream()
                .takeWhile(each -> each.getValue() < us)
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Nobody waits for this group again, so that the run can go on and find more. */
    void giveUp(QueuedCopy.Group group) {
        stalled.add(group);
        confirmedBefore(EventClock.NEVER).stream()
                .filter(copy -> copy.group().equals(group))
                .forEach(this::remove);
    }

    boolean isStalled(QueuedCopy.Group group) {
        return stalled.contains(group);
    }
}
