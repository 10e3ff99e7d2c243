package io.waybill.trace.search;

import io.waybill.trace.fact.Fact;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parents and children of some messages. A child with its parent's id is the same message, as a mediation or the
 * scheduler passed it on, and is called its continuation.
 */
final class RelatedMessages {
    /** For each message, of children and of continuations alike. The newest are kept. */
    private static final int MAX_SHOWN = 20;

    /** {@code children} and {@code continuations} are newest first. */
    static final class Descendants {
        final List<Fact.Arrival> children = new ArrayList<>();
        final List<Fact.Arrival> continuations = new ArrayList<>();
        int childrenLeftOut;
    }

    private final Map<Long, Fact.Arrival> members = new HashMap<>();
    private final Set<Long> wantedParents;
    private final Map<Long, Fact.Arrival> parents = new HashMap<>();
    private final Map<Long, Descendants> descendantsByParent = new HashMap<>();

    RelatedMessages(List<QueryMatches.Match> matches) {
        matches.forEach(match -> members.put(match.sequence(), match.arrival()));
        wantedParents = members.values().stream()
                .map(arrival -> arrival.lineage().parent())
                .filter(parent -> parent != 0)
                .collect(Collectors.toSet());
    }

    Set<Long> wantedParents() {
        return wantedParents;
    }

    /** Is shown the arrivals that are filed with these messages and their parents, newest first. */
    void consider(Fact.Arrival arrival) {
        if (wantedParents.contains(arrival.sequence())) {
            parents.put(arrival.sequence(), arrival);
        }
        Fact.Arrival parent = members.get(arrival.lineage().parent());
        if (parent == null) {
            return;
        }
        Descendants descendants = descendantsByParent.computeIfAbsent(parent.sequence(), first -> new Descendants());
        boolean continuation = isContinuation(arrival, parent);
        List<Fact.Arrival> shown = continuation ? descendants.continuations : descendants.children;
        if (shown.size() < MAX_SHOWN) {
            shown.add(arrival);
        } else if (!continuation) {
            descendants.childrenLeftOut++;
        }
    }

    Fact.@Nullable Arrival parentOf(Fact.Arrival arrival) {
        return parents.get(arrival.lineage().parent());
    }

    Descendants descendantsOf(Fact.Arrival arrival) {
        return descendantsByParent.getOrDefault(arrival.sequence(), new Descendants());
    }

    /**
     * The earlier and later parts of these messages' paths that are not among them, as when a mediation changed the
     * key.
     */
    List<QueryMatches.Match> missingParts() {
        Stream<Fact.Arrival> earlier = members.values().stream()
                .flatMap(
                        member -> Stream.ofNullable(parentOf(member)).filter(parent -> isContinuation(member, parent)));
        Stream<Fact.Arrival> later =
                descendantsByParent.values().stream().flatMap(descendants -> descendants.continuations.stream());
        return Stream.concat(earlier, later)
                .filter(part -> !members.containsKey(part.sequence()))
                .distinct()
                .map(part -> new QueryMatches.Match(part, List.of()))
                .toList();
    }

    static boolean isContinuation(Fact.Arrival child, Fact.Arrival parent) {
        return child.headers().id().sameMessage(parent.headers().id());
    }
}
