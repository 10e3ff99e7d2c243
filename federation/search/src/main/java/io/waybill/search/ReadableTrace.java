package io.waybill.search;

import io.waybill.security.Identity;
import io.waybill.security.ReadableText;
import io.waybill.trace.Departure;
import io.waybill.trace.Event;
import io.waybill.trace.Finder;
import io.waybill.trace.Findings;
import io.waybill.trace.FoundMessage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The part of the trace that one caller may see: what happened to each message where the caller may read. */
public record ReadableTrace(Identity caller) {

    /** {@code search} takes a limit. It is run again if hidden messages may have crowded out the caller's own. */
    public CompletableFuture<Findings> find(IntFunction<CompletableFuture<Findings>> search, int limit) {
        return search.apply(limit).thenCompose(found -> {
            if (found.messages().stream().allMatch(this::shows)) {
                return CompletableFuture.completedFuture(newestShown(found, Integer.MAX_VALUE));
            }
            return (found.more() && limit < Finder.MAX_MESSAGES
                            ? search.apply(Finder.MAX_MESSAGES)
                            : CompletableFuture.completedFuture(found))
                    .thenApply(all -> newestShown(all, limit));
        });
    }

    /** For a feed. A gap or a restart has no destination, and concerns everybody. */
    public Optional<Event> readablePart(Event event) {
        return shows(event) ? Optional.of(withReadableDetail(event, List.of())) : Optional.empty();
    }

    Optional<FoundMessage> readablePart(FoundMessage message) {
        Set<String> names = Stream.concat(
                        Stream.of(message.destination()),
                        message.events().stream().map(Event::destination))
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
        return (shows(message) ? Optional.of(message) : Departure.of(message, this::mayRead))
                .map(part -> TimelineMerger.with(
                        part,
                        new ReadableText(caller).sentence(part.explanation(), names),
                        readableEvents(part, names)));
    }

    /** One gap stands for each run of events elsewhere. */
    private List<Event> readableEvents(FoundMessage message, Set<String> names) {
        List<Event> shown = new ArrayList<>();
        boolean inGap = false;
        for (Event event : message.events()) {
            boolean readable = shows(event);
            if (readable) {
                shown.add(withReadableDetail(event, names));
            } else if (!inGap) {
                shown.add(new Event(
                        event.time(),
                        event.broker(),
                        "gap",
                        "broker",
                        null,
                        message.destination(),
                        message.id(),
                        null,
                        null,
                        "it was at a destination that you may not read"));
            }
            inGap = !readable;
        }
        return shown;
    }

    private Event withReadableDetail(Event event, Collection<String> names) {
        return event.detail() == null
                ? event
                : event.withDetail(new ReadableText(caller).detail(event.detail(), names));
    }

    private boolean shows(Event event) {
        return event.destination() == null || mayRead(event.destination());
    }

    private boolean shows(FoundMessage message) {
        return mayRead(message.destination());
    }

    private Findings newestShown(Findings found, int limit) {
        List<FoundMessage> shown = found.messages().stream()
                .flatMap(message -> readablePart(message).stream())
                .toList();
        List<String> ids = shown.stream().map(FoundMessage::id).distinct().toList();
        Set<String> newest = Set.copyOf(ids.subList(Math.max(0, ids.size() - limit), ids.size()));
        return new Findings(
                found.searchedSince(),
                found.gaps(),
                found.more() || ids.size() > limit,
                shown.stream().filter(message -> newest.contains(message.id())).toList());
    }

    private boolean mayRead(String destination) {
        return new ReadableText(caller).mayRead(destination);
    }
}
