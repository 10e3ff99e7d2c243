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
 * The parents and children of some messages. A child with its parent's id is the same message, as a mediation or the scheduler passed it on, and is called its sequel.
 */
final class RelatedMessages {
    /** For each message, of children and of sequels alike. The newest are kept. */
    private static final int MAX_SHOWN = 20;

    /** {@code children} and {@code sequels} are newest first. */
    static final class Family {
        final List<Fact.Arrival> children = new ArrayList<>();
        final List<Fact.Arrival> sequels = new ArrayList<>();
        int childrenLeftOut;
    }

    private final Map<Long, Fact.Arrival> members = new HashMap<>();
    private final Set<Long> wantedParents;
    private final Map<Long, Fact.Arrival> parents = new HashMap<>();
    private final Map<Long, Family> families = new HashMap<>();

    RelatedMessages(List<QueryMatches.Match> matches) {
        matches.forEach(match -> members.put(match.arrival().stamp().sequence(), match.arrival()));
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
        if (wantedParents.contains(arrival.stamp().sequence())) {
            parents.put(arrival.stamp().sequence(), arrival);
        }
        Fact.Arrival parent = members.get(arrival.lineage().parent());
        if (parent == null) {
            return;
        }
        Family family = families.computeIfAbsent(parent.stamp().sequence(), first -> new Family());
        boolean sequel = isSequel(arrival, parent);
        List<Fact.Arrival> shown = sequel ? family.sequels : family.children;
        if (shown.size() < MAX_SHOWN) {
            shown.add(arrival);
        } else if (!sequel) {
            family.childrenLeftOut++;
        }
    }

    Fact.@Nullable Arrival parentOf(Fact.Arrival arrival) {
        return parents.get(arrival.lineage().parent());
    }

    Family familyOf(Fact.Arrival arrival) {
        return families.getOrDefault(arrival.stamp().sequence(), new Family());
    }

    /** The earlier and later parts of these messages' ways that are not among them, as when a mediation changed the key. */
    List<QueryMatches.Match> missingParts() {
        Stream<Fact.Arrival> earlier = members.values().stream()
                .flatMap(member -> Stream.ofNullable(parentOf(member)).filter(parent -> isSequel(member, parent)));
        Stream<Fact.Arrival> later = families.values().stream().flatMap(family -> family.sequels.stream());
        return Stream.concat(earlier, later)
                .filter(part -> !members.containsKey(part.stamp().sequence()))
                .distinct()
                .map(part -> new QueryMatches.Match(part, List.of()))
                .toList();
    }

    static boolean isSequel(Fact.Arrival child, Fact.Arrival parent) {
        return child.headers().id().sameMessage(parent.headers().id());
    }
}
