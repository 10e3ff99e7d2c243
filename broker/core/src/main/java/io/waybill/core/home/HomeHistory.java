package io.waybill.core.home;

import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.HomeMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one broker stores of its homes.
 *
 * @param formers the maps that it has had since its last handover ended; while there is none, all its groups are its own
 * @param lost the homes that an operator has given up on in this handover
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

    public boolean hadSeveralHomes(String queue) {
        return !formers.isEmpty()
                && formers.stream().anyMatch(map -> map.homesOf(queue).size() > 1);
    }
}
