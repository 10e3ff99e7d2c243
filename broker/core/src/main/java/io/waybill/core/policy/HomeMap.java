package io.waybill.core.policy;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The homes of all queues. Brokers store and exchange it, so it is a value.
 *
 * @param rules broadest first, and the last that matches a queue wins
 */
public record HomeMap(List<Rule> rules) {
    public static final HomeMap NONE = new HomeMap(List.of());

    public static final int MAX_HOMES = 64;

    /** {@code homes} is empty for queues that live wherever they are sent. Its order means nothing. */
    public record Rule(DestinationPattern queues, List<String> homes) {
        public Rule {
            homes = homes.stream().distinct().sorted().toList();
        }
    }

    public List<String> homesOf(String queue) {
        for (int i = rules.size() - 1; i >= 0; i--) {
            if (rules.get(i).queues.matches(queue)) {
                return rules.get(i).homes;
            }
        }
        return List.of();
    }

    /** The lists that can hold for the pattern's queues, apart from those of narrower rules. One of them may be empty. */
    public List<List<String>> listsFor(DestinationPattern queues) {
        List<List<String>> lists = new ArrayList<>();
        for (int i = rules.size() - 1; i >= 0; i--) {
            Rule rule = rules.get(i);
            if (rule.queues.overlaps(queues) && DestinationPattern.BROADEST_FIRST.compare(rule.queues, queues) <= 0) {
                lists.add(rule.homes);
                if (rule.queues.covers(queues)) {
                    return lists;
                }
            }
        }
        lists.add(List.of());
        return lists;
    }

    /** The patterns of the rules that only one of the two has. */
    public Stream<DestinationPattern> differencesFrom(HomeMap other) {
        return Stream.concat(rulesNotIn(other), other.rulesNotIn(this)).map(Rule::queues);
    }

    private Stream<Rule> rulesNotIn(HomeMap other) {
        Set<Rule> theirs = new HashSet<>(other.rules);
        return rules.stream().filter(rule -> !theirs.contains(rule));
    }

    public boolean names(String broker) {
        return rules.stream().anyMatch(rule -> rule.homes.contains(broker));
    }
}
