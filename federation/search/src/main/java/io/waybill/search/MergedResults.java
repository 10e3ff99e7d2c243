package io.waybill.search;

import io.waybill.search.NetworkTraversal.Visit;
import io.waybill.trace.api.FoundMessage;
import io.waybill.trace.api.SearchResult;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the brokers of a network have found for one search, put together as if one broker had found it. */
final class MergedResults {

    private final String asked;
    private final int limit;
    private final ReadableTrace readable;

    private final Map<String, List<FoundMessage>> entriesById = new LinkedHashMap<>();
    private final Set<String> reached = new HashSet<>();
    private final Set<String> answered = new HashSet<>();
    private final Map<String, String> troubles = new LinkedHashMap<>();
    private final Set<SearchResult.Gap> gaps = new LinkedHashSet<>();
    private Instant searchedSince = Instant.EPOCH;
    private boolean more;

    /** @param readable what the asker's rights on this broker allow, which holds for the other brokers' entries too */
    MergedResults(String asked, int limit, ReadableTrace readable) {
        this.asked = asked;
        this.limit = limit;
        this.readable = readable;
    }

    MergedResults add(List<Visit> visits) {
        for (Visit visit : visits) {
            if (visit.answer() != null) {
                reached.add(visit.broker());
            }
            SearchResult found = visit.answer() == null ? null : visit.answer().findings();
            if (found != null) {
                add(visit.broker(), found);
            } else if (!answered.contains(visit.broker())) {
                troubles.put(visit.broker(), String.valueOf(visit.trouble()));
            }
        }
        return this;
    }

    /** A broker's later answer about an id replaces its earlier one. */
    private void add(String broker, SearchResult found) {
        answered.add(broker);

        more |= found.more();
        // A message that is not listed was seen by none of them since the latest of these.
        searchedSince = found.searchedSince().isAfter(searchedSince) ? found.searchedSince() : searchedSince;
        String where = broker.equals(asked) ? "" : "on " + broker + ", ";
        found.gaps().forEach(gap -> gaps.add(new SearchResult.Gap(gap.from(), gap.to(), where + gap.cause())));
        Set<String> replaced = new HashSet<>();
        for (FoundMessage entry : found.messages().stream()
                .flatMap(message -> readable.readablePart(message).stream())
                .toList()) {
            List<FoundMessage> entries = entriesById.computeIfAbsent(entry.id(), id -> new ArrayList<>());
            if (replaced.add(entry.id())) {
                entries.removeIf(earlier -> earlier.broker().equals(broker));
            }
            entries.add(entry);
        }
    }

    /** Messages that some broker must know more of, though not under the key that was searched for. */
    List<String> looseEnds() {
        return newest().stream()
                .filter(id -> hops(id).joined().stream()
                        .flatMap(TimelineMerger::looseEnds)
                        .anyMatch(reached::contains))
                .toList();
    }

    SearchResult findings() {
        return new SearchResult(
                searchedSince,
                List.copyOf(gaps),
                more || entriesById.size() > limit,
                newest().stream().flatMap(id -> hops(id).joined().stream()).toList(),
                troubles.entrySet().stream()
                        .map(each -> new SearchResult.Unasked(each.getKey(), each.getValue()))
                        .toList());
    }

    /** Oldest first. */
    private List<String> newest() {
        Map<String, Instant> began = new HashMap<>();
        entriesById.forEach((id, entries) -> entries.forEach(entry ->
                began.merge(id, TimelineMerger.began(entry), (one, other) -> one.isBefore(other) ? one : other)));
        return entriesById.keySet().stream()
                .sorted(Comparator.comparing(id -> began.getOrDefault(id, Instant.EPOCH)))
                .skip(Math.max(0, entriesById.size() - limit))
                .toList();
    }

    private TimelineMerger hops(String id) {
        return new TimelineMerger(asked, answered, troubles, entriesById.getOrDefault(id, List.of()));
    }
}
