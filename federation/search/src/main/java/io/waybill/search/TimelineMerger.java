package io.waybill.search;

import io.waybill.trace.api.FoundMessage;
import io.waybill.trace.api.TraceEvent;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Joins what several brokers know of one message id into one timeline for each copy. Where one broker's event says
 * {@code forwarded}, the events of the broker that {@code received} it follow. That order comes from the hops and not
 * from the times, because the brokers' clocks need not agree.
 */
final class TimelineMerger {

    private final String asked;
    private final Set<String> answered;
    private final Map<String, String> troubles;
    private final List<FoundMessage> unjoined;

    /** @param troubles for each broker that did not answer, why not */
    TimelineMerger(String asked, Set<String> answered, Map<String, String> troubles, List<FoundMessage> entries) {
        this.asked = asked;
        this.answered = answered;
        this.troubles = troubles;
        this.unjoined = new BridgeClientIds(Stream.concat(answered.stream(), troubles.keySet().stream())
                        .toList())
                .interpret(entries)
                .sorted(Comparator.comparing(TimelineMerger::began))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    List<FoundMessage> joined() {
        List<FoundMessage> copies = new ArrayList<>();
        while (!unjoined.isEmpty()) {
            FoundMessage first = unjoined.stream()
                    .filter(entry ->
                            unjoined.stream().noneMatch(other -> !other.equals(entry) && leadsTo(other, entry)))
                    .findFirst()
                    .orElse(unjoined.get(0));
            unjoined.remove(first);
            follow(first).forEach(copy -> copies.add(explained(copy)));
        }
        return copies;
    }

    /** The brokers that the copy came from and went to, where its timeline does not show its time there. */
    static Stream<String> looseEnds(FoundMessage copy) {
        return Stream.of(cameFrom(copy), wentTo(copy)).filter(Objects::nonNull);
    }

    /** Each copy that this entry became, with the events from this entry on. */
    private List<FoundMessage> follow(FoundMessage entry) {
        List<TraceEvent> events = new ArrayList<>();
        List<TraceEvent> own = entry.events();
        for (int i = 0; i < own.size(); i++) {
            TraceEvent event = own.get(i);
            events.add(event);
            String peer = event.peer();
            if (peer == null || !event.event().equals(TraceEvent.FORWARDED)) {
                continue;
            }
            if (own.stream().skip(i + 1L).allMatch(later -> later.peer() == null) && isLast(entry, i)) {
                List<FoundMessage> onward = claim(entry, peer, next -> true).stream()
                        .flatMap(next -> follow(next).stream())
                        .toList();
                if (!onward.isEmpty()) {
                    return onward.stream().map(copy -> after(events, copy)).toList();
                }
            } else {
                // It came back, so what the peer saw of it meanwhile belongs in the middle.
                for (FoundMessage visit :
                        claim(entry, peer, next -> entry.broker().equals(wentTo(next)))) {
                    follow(visit).stream().limit(1).forEach(copy -> events.addAll(copy.events()));
                }
            }
        }
        return List.of(with(entry, entry.explanation(), events));
    }

    private static boolean isLast(FoundMessage entry, int event) {
        return event == entry.events().size() - 1 || entry.reason().equals(TraceEvent.FORWARDED);
    }

    /** Takes the entries of the earliest fitting arrival. A topic message's arrival has one for each subscription. */
    private List<FoundMessage> claim(FoundMessage sender, String peer, Predicate<FoundMessage> fits) {
        List<FoundMessage> candidates = unjoined.stream()
                .filter(next -> continues(sender, peer, next) && fits.test(next))
                .toList();
        List<FoundMessage> claimed = new ArrayList<>();
        for (FoundMessage next : candidates) {
            boolean sameArrival = claimed.isEmpty()
                    || (next.broker().equals(claimed.get(0).broker())
                            && next.subscription() != null
                            && began(next).equals(began(claimed.get(0))));
            if (sameArrival) {
                claimed.add(next);
                unjoined.remove(next);
            }
        }
        return claimed;
    }

    private boolean leadsTo(FoundMessage sender, FoundMessage next) {
        return sender.events().stream()
                .filter(event -> event.event().equals(TraceEvent.FORWARDED))
                .map(TraceEvent::peer)
                .anyMatch(peer -> peer != null && continues(sender, peer, next));
    }

    /** Past a broker that did not answer, the way picks up wherever the message came out of such a one. */
    private boolean continues(FoundMessage sender, String peer, FoundMessage next) {
        String from = cameFrom(next);
        return answered.contains(peer)
                ? next.broker().equals(peer) && sender.broker().equals(from)
                : from != null && !answered.contains(from);
    }

    private FoundMessage explained(FoundMessage copy) {
        String peer = wentTo(copy);
        String beyond = "";
        if (peer != null) {
            beyond = answered.contains(peer)
                    ? " Nothing that you may read on " + peer + " says more."
                    : " The trail ends at " + peer + ": " + troubles.getOrDefault(peer, "no bridge leads there now")
                            + ".";
        }
        String where = copy.broker().equals(asked) ? "" : "On " + copy.broker() + ": ";
        return with(copy, where + copy.explanation() + beyond, copy.events());
    }

    static Instant began(FoundMessage entry) {
        return entry.events().isEmpty() ? Instant.EPOCH : entry.events().get(0).time();
    }

    private static @Nullable String cameFrom(FoundMessage entry) {
        return entry.events().stream()
                .limit(1)
                .filter(event -> !event.event().equals(TraceEvent.FORWARDED))
                .map(TraceEvent::peer)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private static @Nullable String wentTo(FoundMessage entry) {
        if (!entry.reason().equals(TraceEvent.FORWARDED)) {
            return null;
        }
        return entry.events().stream()
                .filter(event -> event.broker().equals(entry.broker()) && event.peer() != null)
                .reduce((earlier, later) -> later)
                .filter(hop -> hop.event().equals(TraceEvent.FORWARDED))
                .map(TraceEvent::peer)
                .orElse(null);
    }

    private static FoundMessage after(List<TraceEvent> earlier, FoundMessage copy) {
        return with(
                copy,
                copy.explanation(),
                Stream.concat(earlier.stream(), copy.events().stream()).toList());
    }

    static FoundMessage with(FoundMessage copy, String explanation, List<TraceEvent> events) {
        return new FoundMessage(
                copy.id(),
                copy.destination(),
                copy.subscription(),
                copy.broker(),
                copy.correlationId(),
                copy.group(),
                copy.state(),
                copy.reason(),
                explanation,
                List.copyOf(events));
    }
}
