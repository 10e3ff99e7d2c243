package io.waybill.search;

import io.waybill.security.DestinationRedactor;
import io.waybill.security.Identity;
import io.waybill.trace.api.FoundMessage;
import io.waybill.trace.api.MessageFinder;
import io.waybill.trace.api.SearchResult;
import io.waybill.trace.api.TimelineRedactor;
import io.waybill.trace.api.TraceEvent;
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
    public CompletableFuture<SearchResult> find(IntFunction<CompletableFuture<SearchResult>> search, int limit) {
        return search.apply(limit).thenCompose(found -> {
            if (found.messages().stream().allMatch(this::shows)) {
                return CompletableFuture.completedFuture(newestShown(found, Integer.MAX_VALUE));
            }
            return (found.more() && limit < MessageFinder.MAX_MESSAGES
                            ? search.apply(MessageFinder.MAX_MESSAGES)
                            : CompletableFuture.completedFuture(found))
                    .thenApply(all -> newestShown(all, limit));
        });
    }

    /** For a feed. A gap or a restart has no destination, and concerns everybody. */
    public Optional<TraceEvent> readablePart(TraceEvent event) {
        return shows(event) ? Optional.of(withReadableDetail(event, List.of())) : Optional.empty();
    }

    Optional<FoundMessage> readablePart(FoundMessage message) {
        Set<String> names = Stream.concat(
                        Stream.of(message.destination()),
                        message.events().stream().map(TraceEvent::destination))
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
        return (shows(message) ? Optional.of(message) : TimelineRedactor.of(message, this::mayRead))
                .map(part -> TimelineMerger.with(
                        part,
                        new DestinationRedactor(caller).sentence(part.explanation(), names),
                        readableEvents(part, names)));
    }

    /** One gap stands for each run of events elsewhere. */
    private List<TraceEvent> readableEvents(FoundMessage message, Set<String> names) {
        List<TraceEvent> shown = new ArrayList<>();
        boolean inGap = false;
        for (TraceEvent event : message.events()) {
            boolean readable = shows(event);
            if (readable) {
                shown.add(withReadableDetail(event, names));
            } else if (!inGap) {
                shown.add(TraceEvent.gap(
                        event.time(),
                        event.broker(),
                        message.destination(),
                        message.id(),
                        "it was at a destination that you may not read"));
            }
            inGap = !readable;
        }
        return shown;
    }

    private TraceEvent withReadableDetail(TraceEvent event, Collection<String> names) {
        return event.detail() == null
                ? event
                : event.withDetail(new DestinationRedactor(caller).detail(event.detail(), names));
    }

    private boolean shows(TraceEvent event) {
        return event.destination() == null || mayRead(event.destination());
    }

    private boolean shows(FoundMessage message) {
        return mayRead(message.destination());
    }

    private SearchResult newestShown(SearchResult found, int limit) {
        List<FoundMessage> shown = found.messages().stream()
                .flatMap(message -> readablePart(message).stream())
                .toList();
        List<String> ids = shown.stream().map(FoundMessage::id).distinct().toList();
        Set<String> newest = Set.copyOf(ids.subList(Math.max(0, ids.size() - limit), ids.size()));
        return new SearchResult(
                found.searchedSince(),
                found.gaps(),
                found.more() || ids.size() > limit,
                shown.stream().filter(message -> newest.contains(message.id())).toList());
    }

    private boolean mayRead(String destination) {
        return new DestinationRedactor(caller).mayRead(destination);
    }
}
