package io.waybill.simulation.chance;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** How often each event happened. */
public final class Tally {

    private final Map<Event, Long> counts = new EnumMap<>(Event.class);

    public void count(Event event) {
        counts.merge(event, 1L, Long::sum);
    }

    public void add(Tally other) {
        other.counts.forEach((event, count) -> counts.merge(event, count, Long::sum));
    }

    public List<Event> neverReached() {
        return Arrays.stream(Event.values())
                .filter(event -> !counts.containsKey(event))
                .toList();
    }

    @Override
    public String toString() {
        return counts.toString();
    }
}
