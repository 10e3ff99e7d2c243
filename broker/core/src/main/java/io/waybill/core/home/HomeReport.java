package io.waybill.core.home;

import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.HomeMap;
import io.waybill.core.state.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a broker tells its neighbours of its homes, and all that it takes to judge which groups it accepts.
 *
 * <p>When a list changes, each home keeps the messages that it has. It accepts a group that it gains only once every broker
 * that was that group's home has answered that it agrees, and has nothing of the group left. When all of a queue's homes
 * are replaced or removed, the new ones may not know of the former ones, so each sender waits for those answers too.
 *
 * @param epoch changes with its map and at each start; an answer counts only if its author had heard of this one
 * @param first the map that it had when it first ran with one, or {@link HomeMap#NONE} if a reload brought that
 * @param leftovers null until they are counted
 * @param answers the other brokers' reports by their names, without their own answers
 */
public record HomeReport(
        String broker,
        long epoch,
        HomeMap first,
        HomeHistory history,
        @Nullable Leftovers leftovers,
        Map<String, HomeReport> answers) {
    /** Why a group is not accepted, and because of which broker. */
    public record Obstacle(Kind kind, String broker) {
        /** What is the matter with that broker. */
        public enum Kind {
            UNHEARD,
            DISAGREES,
            HAS_LEFTOVERS
        }
    }

    public HomeReport with(HomeHistory changed) {
        return new HomeReport(broker, epoch, first, changed, leftovers, answers);
    }

    public HomeReport with(@Nullable Leftovers counted) {
        return new HomeReport(broker, epoch, first, history, counted, answers);
    }

    public HomeReport withAnswer(HomeReport answer) {
        Map<String, HomeReport> more = new HashMap<>(answers);
        more.put(
                answer.broker,
                new HomeReport(answer.broker, answer.epoch, answer.first, answer.history, answer.leftovers, Map.of()));
        return new HomeReport(broker, epoch, first, history, leftovers, more);
    }

    /** Its handover has ended. */
    public HomeReport settled() {
        return history.isSettled()
                ? this
                : new HomeReport(broker, epoch, first, HomeHistory.settledOn(history.current()), leftovers, Map.of());
    }

    /** Whether the two are sure to accept the same groups. */
    public boolean acceptsAs(HomeReport other) {
        return Objects.equals(history, other.history) && answers.equals(other.answers);
    }

    public List<String> homesOf(String queue) {
        return history.current().homesOf(queue);
    }

    /**
     * Whether each of the two has named a single home of its own choice from the start, as two sites do that send to each
     * other by one name. No change is under way then, and neither waits for the other to agree.
     */
    public boolean hasAlwaysDifferedFrom(HomeReport other, Function<HomeMap, List<String>> homesIn) {
        return !homesIn.apply(first).equals(homesIn.apply(other.first))
                && hasItsFirstSingleHome(homesIn)
                && other.hasItsFirstSingleHome(homesIn);
    }

    private boolean hasItsFirstSingleHome(Function<HomeMap, List<String>> homesIn) {
        List<String> homes = homesIn.apply(first);
        return homes.size() == 1 && homes.equals(homesIn.apply(history.current()));
    }

    /** Whether the two are sure to send the same groups to their homes. */
    public boolean sendsAs(HomeReport other) {
        return epoch == other.epoch
                && ((acceptsAs(other) && Objects.equals(leftovers, other.leftovers))
                        || !(history.replacesAnyHomes() || other.history.replacesAnyHomes()));
    }

    /** Null if the broker accepts that group's messages as their home. Without a list it is the home of all that it gets. */
    public @Nullable Obstacle obstacleTo(String queue, long groupKey) {
        List<String> homes = homesOf(queue);
        if (!homes.isEmpty() && !HomeChoice.allows(homes, groupKey, broker)) {
            return new Obstacle(Obstacle.Kind.DISAGREES, broker);
        }
        return groupKey == Entry.UNGROUPED || history.isSettled()
                ? null
                : obstacleAmong(formerHomesOf(queue, groupKey), queue, groupKey, broker);
    }

    /** The same for a sender that has that list. Only a single home needs no list of its own. */
    public @Nullable Obstacle obstacleTo(String queue, long groupKey, List<String> sendersList) {
        return sendersList.size() > 1 && homesOf(queue).isEmpty()
                ? new Obstacle(Obstacle.Kind.DISAGREES, broker)
                : obstacleTo(queue, groupKey);
    }

    /** Null if the broker may send that group's messages to their home, whatever that home says. */
    public @Nullable Obstacle obstacleToSending(String queue, long groupKey, String home) {
        if (groupKey == Entry.UNGROUPED || !history.replacesHomesOf(queue)) {
            return null;
        }
        Function<HomeHistory, Stream<String>> homesIn = homesOf(queue, groupKey);
        if (!home.equals(broker) && homesIn.apply(history).anyMatch(broker::equals) && mayHave(queue, groupKey)) {
            return new Obstacle(Obstacle.Kind.HAS_LEFTOVERS, broker);
        }
        List<String> others = withThoseTheyName(homesIn.apply(history), homesIn);
        others.remove(home);
        return obstacleAmong(others, queue, groupKey, home);
    }

    private @Nullable Obstacle obstacleAmong(List<String> formerHomes, String queue, long groupKey, String home) {
        for (String name : formerHomes) {
            HomeReport answer = answers.get(name);
            if (answer == null) {
                return new Obstacle(Obstacle.Kind.UNHEARD, name);
            }
            // A broker that hears of replaced homes counts for the asker, so neither needs a list for that.
            boolean needsNoList =
                    (homesOf(queue).isEmpty() || answer.homesOf(queue).isEmpty()) && history.replacesHomesOf(queue);
            if (!needsNoList && !HomeChoice.allows(answer.homesOf(queue), groupKey, home)) {
                return new Obstacle(Obstacle.Kind.DISAGREES, name);
            }
            if (answer.mayHave(queue, groupKey)) {
                return new Obstacle(Obstacle.Kind.HAS_LEFTOVERS, name);
            }
        }
        return null;
    }

    private boolean mayHave(String queue, long groupKey) {
        return leftovers == null || leftovers.mayContain(queue, groupKey);
    }

    private static Function<HomeHistory, Stream<String>> homesOf(String queue, long groupKey) {
        return its -> its.all().flatMap(map -> Stream.ofNullable(HomeChoice.among(map.homesOf(queue), groupKey)));
    }

    private List<String> formerHomesOf(String queue, long groupKey) {
        Function<HomeHistory, Stream<String>> homesIn = homesOf(queue, groupKey);
        Stream<String> known = homesIn.apply(history);
        if (wasAlwaysAHomeOf(queue)) {
            return withThoseTheyName(known, homesIn);
        }
        // Only a home is sure to have seen each change. Until one has answered, any of them may have had the group.
        Stream<String> learned = homesOf(queue).stream()
                .flatMap(name -> Stream.ofNullable(answers.get(name)))
                .filter(answer -> answer.wasAlwaysAHomeOf(queue))
                .findFirst()
                .map(answer -> homesIn.apply(answer.history))
                .orElseGet(() -> homesOf(queue).stream());
        return withThoseTheyName(Stream.concat(known, learned), homesIn);
    }

    private boolean wasAlwaysAHomeOf(String queue) {
        return history.all().allMatch(map -> map.homesOf(queue).contains(broker));
    }

    /** Another broker may have had a map that this one missed. Leaves out this broker, and those that are lost. */
    private List<String> withThoseTheyName(Stream<String> brokers, Function<HomeHistory, Stream<String>> namedIn) {
        List<String> found = new ArrayList<>();
        Consumer<String> add = name -> {
            if (!name.equals(broker) && !history.lost().contains(name) && !found.contains(name)) {
                found.add(name);
            }
        };
        brokers.forEach(add);
        for (int i = 0; i < found.size(); i++) {
            HomeReport answer = answers.get(found.get(i));
            if (answer != null) {
                namedIn.apply(answer.history).forEach(add);
            }
        }
        return found;
    }

    /** The patterns whose homes were replaced, and those with another list whose groups this broker shares, or did. */
    public List<DestinationPattern> handovers() {
        return history.changes()
                .filter(queues -> history.replacesHomesOf(queues)
                        || (listsIn(history, queues).anyMatch(homes -> homes.size() > 1) && isOrWasAHomeOf(queues)))
                .toList();
    }

    private boolean isOrWasAHomeOf(DestinationPattern queues) {
        return listsIn(history, queues).anyMatch(homes -> homes.contains(broker));
    }

    /** What keeps the handover of those queues from ending, at most one for each broker, this one included. */
    public List<Obstacle> obstaclesToEnding(DestinationPattern queues) {
        // A new single home has nothing to hand over, and may be a broker that cannot report.
        Function<HomeHistory, Stream<String>> homesIn = its -> Stream.concat(
                        its.formers().stream().flatMap(map -> map.listsFor(queues).stream()),
                        its.current().listsFor(queues).stream().filter(homes -> homes.size() > 1))
                .flatMap(List::stream);
        List<Obstacle> obstacles = new ArrayList<>();
        if (!Leftovers.NONE.equals(leftovers) && isOrWasAHomeOf(queues)) {
            obstacles.add(new Obstacle(Obstacle.Kind.HAS_LEFTOVERS, broker));
        }
        for (String name : withThoseTheyName(homesIn.apply(history), homesIn)) {
            HomeReport answer = answers.get(name);
            if (answer == null) {
                obstacles.add(new Obstacle(Obstacle.Kind.UNHEARD, name));
            } else if (!agreesWith(answer, queues)) {
                obstacles.add(new Obstacle(Obstacle.Kind.DISAGREES, name));
            } else if (!Leftovers.NONE.equals(answer.leftovers)) {
                obstacles.add(new Obstacle(Obstacle.Kind.HAS_LEFTOVERS, name));
            }
        }
        return obstacles;
    }

    private boolean agreesWith(HomeReport other, DestinationPattern queues) {
        List<List<String>> ours = history.current().listsFor(queues);
        List<List<String>> theirs = other.history.current().listsFor(queues);
        boolean eitherHasNone = ours.contains(List.of()) || theirs.contains(List.of());
        return ours.equals(theirs) || (eitherHasNone && history.replacesHomesOf(queues));
    }

    private static Stream<List<String>> listsIn(HomeHistory history, DestinationPattern queues) {
        return history.all().flatMap(map -> map.listsFor(queues).stream());
    }
}
