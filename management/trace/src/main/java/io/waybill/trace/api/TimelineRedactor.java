package io.waybill.trace.api;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/** Cuts a message's timeline short for somebody who may read where it was, but not where it has gone. */
public final class TimelineRedactor {
    private static final String DEAD_LETTERED = "dead-lettered";
    private static final List<String> WAYS_OUT = List.of(DEAD_LETTERED, "moved", "redriven");

    private TimelineRedactor() {}

    /** The timeline up to where it last left a readable destination. Empty if it never did. */
    public static Optional<FoundMessage> of(FoundMessage message, Predicate<String> readable) {
        List<TraceEvent> events = message.events();
        for (int last = events.size() - 1; last >= 0; last--) {
            TraceEvent event = events.get(last);
            String from = event.destination();
            boolean rerouted =
                    last + 1 < events.size() && events.get(last + 1).event().equals("mediated");
            if (from != null && readable.test(from) && (rerouted || WAYS_OUT.contains(event.event()))) {
                return Optional.of(endingWith(message, from, events.subList(0, last + 1)));
            }
        }
        return Optional.empty();
    }

    private static FoundMessage endingWith(FoundMessage message, String from, List<TraceEvent> events) {
        TraceEvent last = events.get(events.size() - 1);
        boolean dead = last.event().equals(DEAD_LETTERED);
        String how = WAYS_OUT.contains(last.event()) ? last.event() : "rerouted by a mediation";
        return new FoundMessage(
                message.id(),
                from,
                null,
                message.broker(),
                message.correlationId(),
                message.group(),
                dead ? DEAD_LETTERED : "gone",
                dead ? Objects.requireNonNull(last.reason()) : TraceEvent.FORWARDED,
                "Was " + how + " from " + from + " at " + last.time()
                        + ", to a destination that you may not read; its readers can see what became of it.",
                List.copyOf(events));
    }
}
