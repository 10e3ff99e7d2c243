package io.waybill.trace.live;

import io.waybill.core.message.Destination;
import io.waybill.trace.DestinationFilter;
import io.waybill.trace.Event;
import io.waybill.trace.Feed;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The events that wait for one reader. */
final class Follower implements Feed {

    private static final int MAX_EVENTS = 4_096;

    private final DestinationFilter destinations;
    private final Consumer<Follower> closed;
    private List<Event> events = new ArrayList<>();
    private @Nullable Event firstMissed;
    private long missed;

    Follower(DestinationFilter destinations, Consumer<Follower> closed) {
        this.destinations = destinations;
        this.closed = closed;
    }

    /** An event without a destination is for everybody. */
    synchronized void offer(@Nullable Destination destination, Event event) {
        if (destination != null && !destinations.matches(destination)) {
            return;
        }
        if (events.size() < MAX_EVENTS) {
            events.add(event);
        } else if (missed++ == 0) {
            firstMissed = event;
        }
    }

    @Override
    public synchronized List<Event> poll() {
        List<Event> taken = events;
        if (firstMissed != null) {
            String detail = missed
                    + " events came faster than they were read, and are left out here; a search still finds them";
            taken.add(Narrator.gap(firstMissed.time(), firstMissed.broker(), detail));
        }
        events = new ArrayList<>();
        firstMissed = null;
        missed = 0;
        return taken;
    }

    @Override
    public void close() {
        closed.accept(this);
    }
}
