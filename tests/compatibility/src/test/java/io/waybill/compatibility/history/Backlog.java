package io.waybill.compatibility.history;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The confirmed messages that no application has processed yet. Its history guards it. */
final class Backlog {
    private final Map<Copy, Long> confirmedUs = new LinkedHashMap<>();
    private final Set<Copy> processed = new HashSet<>();
    private final Map<Source, Integer> sizes = new HashMap<>();
    private final Set<Copy.Group> stalled = new HashSet<>();

    void add(Copy copy) {
        if (!processed.contains(copy) && !isStalled(copy.group()) && !confirmedUs.containsKey(copy)) {
            confirmedUs.put(copy, Clock.nowUs());
            sizes.merge(copy.source(), 1, Integer::sum);
        }
    }

    void remove(Copy copy) {
        processed.add(copy);
        if (confirmedUs.remove(copy) != null) {
            sizes.merge(copy.source(), -1, Integer::sum);
        }
    }

    int size(Source source) {
        return sizes.getOrDefault(source, 0);
    }

    List<Copy> confirmedBefore(long us) {
        return confirmedUs.entrySet().stream()
                .takeWhile(each -> each.getValue() < us)
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Nobody waits for this group again, so that the run can go on and find more. */
    void giveUp(Copy.Group group) {
        stalled.add(group);
        confirmedBefore(Clock.NEVER).stream()
                .filter(copy -> copy.group().equals(group))
                .forEach(this::remove);
    }

    boolean isStalled(Copy.Group group) {
        return stalled.contains(group);
    }
}
