package io.waybill.inquiry;

import io.waybill.core.message.Destination;
import io.waybill.security.Identity;
import io.waybill.trace.Departure;
import io.waybill.trace.Event;
import io.waybill.trace.Finder;
import io.waybill.trace.Findings;
import io.waybill.trace.FoundMessage;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;

/** The part of the trace that one caller may see: each message, until it last left where the caller may read. */
public record ReadableTrace(Identity caller) {

    /** {@code search} takes a limit. It is run again if hidden messages may have crowded out the caller's own. */
    public CompletableFuture<Findings> find(IntFunction<CompletableFuture<Findings>> search, int limit) {
        return search.apply(limit).thenCompose(found -> {
            if (found.messages().stream().allMatch(this::shows)) {
                return CompletableFuture.completedFuture(found);
            }
            return (found.more() && limit < Finder.MAX_MESSAGES
                            ? search.apply(Finder.MAX_MESSAGES)
                            : CompletableFuture.completedFuture(found))
                    .thenApply(all -> newestShown(all, limit));
        });
    }

    /** A gap or a restart has no destination, and concerns everybody. */
    public boolean shows(Event event) {
        return event.destination() == null || mayRead(event.destination());
    }

    boolean shows(FoundMessage message) {
        return mayRead(message.destination());
    }

    private Optional<FoundMessage> readablePart(FoundMessage message) {
        return shows(message) ? Optional.of(message) : Departure.of(message, this::mayRead);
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
        return Destination.parse(destination).map(caller::mayRead).orElseGet(caller::isOperator);
    }
}
