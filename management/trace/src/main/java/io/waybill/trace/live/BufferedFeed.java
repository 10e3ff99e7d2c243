package io.waybill.trace.live;

import io.waybill.core.message.Destination;
import io.waybill.trace.api.DestinationFilter;
import io.waybill.trace.api.EventFeed;
import io.waybill.trace.api.TraceEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The events that wait for one reader. */
final class BufferedFeed implements EventFeed {

    private static final int MAX_EVENTS = 4_096;

    private final DestinationFilter destinations;
    private final Consumer<BufferedFeed> closed;
    private List<TraceEvent> events = new ArrayList<>();
    private @Nullable TraceEvent firstMissed;
    private long missed;

    BufferedFeed(DestinationFilter destinations, Consumer<BufferedFeed> closed) {
        this.destinations = destinations;
        this.closed = closed;
    }

    /** An event without a destination is for everybody. */
    synchronized void offer(@Nullable Destination destination, TraceEvent event) {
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
    public synchronized List<TraceEvent> poll() {
        List<TraceEvent> taken = events;
        if (firstMissed != null) {
            String detail = missed
                    + " events came faster than they were read, and are left out here; a search still finds them";
            taken.add(TraceEvent.gap(firstMissed.time(), firstMissed.broker(), null, null, detail));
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
