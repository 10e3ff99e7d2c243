package io.waybill.support.history;

import java.util.Set;

/** A fault, the connections that it may break, and how long they may feel it. */
public final class Disruption {
    final String description;
    final Set<String> connections;
    final long fromUs = EventClock.nowUs();
    volatile long untilUs = EventClock.NEVER;

    Disruption(String description, Set<String> connections) {
        this.description = description;
        this.connections = Set.copyOf(connections);
    }

    /** Call it once the connections are known to work again. */
    public void end() {
        untilUs = Math.min(untilUs, EventClock.nowUs());
    }

    boolean overlaps(long startUs, long endUs) {
        return fromUs < endUs && untilUs > startUs;
    }

    @Override
    public String toString() {
        return EventClock.show(fromUs) + " " + description;
    }
}
