package io.waybill.core.home;

import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.HomeMap;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one broker stores of its homes.
 *
 * @param formers the maps that it has had since its last handover ended; while there is none, all its groups are its own
 * @param lost the homes that this handover does not wait for: an operator has given up on them, or they cannot report
 */
public record HomeHistory(HomeMap current, List<HomeMap> formers, Set<String> lost) {
    public static final HomeHistory NONE = settledOn(HomeMap.NONE);

    public static HomeHistory settledOn(HomeMap map) {
        return new HomeHistory(map, List.of(), Set.of());
    }

    public HomeHistory changedTo(HomeMap next) {
        if (next.rules().equals(current.rules())) {
            return this;
        }
        // One that is listed again will get groups again, and so must be asked for them.
        Set<String> stillLost = lost.stream().filter(home -> !next.names(home)).collect(Collectors.toSet());
        return new HomeHistory(next, all().distinct().toList(), stillLost);
    }

    public HomeHistory without(String home) {
        return new HomeHistory(
                current, formers, Stream.concat(lost.stream(), Stream.of(home)).collect(Collectors.toSet()));
    }

    /** A single home may be Classic, an earlier release or several bridges away, and would then never answer. */
    public HomeHistory withoutSilentHomes(Predicate<String> reports) {
        if (isSettled()) {
            return this;
        }
        Set<String> sharing = listsIn(all())
                .filter(homes -> homes.size() > 1)
                .flatMap(List::stream)
                .collect(Collectors.toSet());
        Stream<String> silent = listsIn(formers.stream())
                .flatMap(List::stream)
                .filter(home -> !sharing.contains(home) && !reports.test(home));
        return new HomeHistory(
                current, formers, Stream.concat(lost.stream(), silent).collect(Collectors.toSet()));
    }

    private static Stream<List<String>> listsIn(Stream<HomeMap> maps) {
        return maps.flatMap(map -> map.rules().stream()).map(HomeMap.Rule::homes);
    }

    public boolean isSettled() {
        return formers.isEmpty();
    }

    /** Oldest first. */
    Stream<HomeMap> all() {
        return Stream.concat(formers.stream(), Stream.of(current));
    }

    /** The patterns whose homes have changed. */
    Stream<DestinationPattern> changes() {
        return formers.stream().flatMap(current::differencesFrom).distinct();
    }

    /** Whether its handover can move groups of the queue. */
    public boolean handsOver(String queue) {
        return !formers.isEmpty()
                && (replacesHomesOf(queue)
                        || formers.stream().anyMatch(map -> map.homesOf(queue).size() > 1));
    }

    /** Whether the queue has lost all the homes of one list. No home is then sure to know where its groups were. */
    public boolean replacesHomesOf(String queue) {
        return !formers.isEmpty()
                && formers.stream().anyMatch(map -> replaces(current.homesOf(queue), map.homesOf(queue)));
    }

    boolean replacesHomesOf(DestinationPattern queues) {
        return formers.stream()
                .flatMap(map -> map.listsFor(queues).stream())
                .anyMatch(before -> current.listsFor(queues).stream().anyMatch(now -> replaces(now, before)));
    }

    public boolean replacesAnyHomes() {
        return !formers.isEmpty() && changes().anyMatch(this::replacesHomesOf);
    }

    private static boolean replaces(List<String> now, List<String> before) {
        return !before.isEmpty() && Collections.disjoint(now, before);
    }

    /** Whether any of its maps makes that broker a home of the queue. */
    public boolean names(String broker, String queue) {
        return all().anyMatch(map -> map.homesOf(queue).contains(broker));
    }
}
