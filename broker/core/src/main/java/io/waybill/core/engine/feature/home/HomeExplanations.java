package io.waybill.core.engine.feature.home;

import io.waybill.core.home.HomeChoice;
import io.waybill.core.home.HomeReport;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.HomeMap;
import io.waybill.core.state.Entry;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says in words why a group waits for its home, and how each list of homes stands. */
public final class HomeExplanations {
    /** {@code reason} is one of the words that {@code where} gives. */
    public record Wait(String reason, String sentence) {}

    private final String brokerName;
    private final HomeMap map;
    private final @Nullable HomeReport own;
    private final Map<String, HomeReport> heard;

    HomeExplanations(String brokerName, HomeMap map, @Nullable HomeReport own, Map<String, HomeReport> heard) {
        this.brokerName = brokerName;
        this.map = map;
        this.own = own;
        this.heard = heard;
    }

    /** For a message without a group, a home that could take it now if there is one. This broker if the queue has none. */
    public String homeOf(Destination queue, long groupKey) {
        List<String> homes = map.homesOf(queue.name());
        return groupKey != Entry.UNGROUPED
                ? Objects.requireNonNullElse(HomeChoice.among(homes, groupKey), brokerName)
                : homes.stream()
                        .min(Comparator.comparing(home -> whyNot(home, queue, groupKey) != null))
                        .orElse(brokerName);
    }

    /** Whether a link leads there over which it has reported. */
    public boolean isHeard(String home) {
        return home.equals(brokerName) || heard.containsKey(home);
    }

    /** Null unless this broker holds the group back for a home that it has replaced. */
    public @Nullable Wait whyNotSent(String home, Destination queue, long groupKey) {
        return own == null ? null : waitFor(own.obstacleToSending(queue.name(), groupKey, home), own, home, queue);
    }

    /** Null if that home accepts the group. */
    public @Nullable Wait whyNot(String home, Destination queue, long groupKey) {
        HomeReport report = home.equals(brokerName) ? own : heard.get(home);
        if (report == null
                && own != null
                && map.homesOf(queue.name()).size() == 1
                && own.history().handsOver(queue.name())) {
            return new Wait(
                    "group-moving",
                    "Waits until the handover of " + queue + " has ended, and then goes to its new home, " + home
                            + ".");
        }
        if (report == null) {
            return new Wait(
                    "link-down",
                    "Waits for its home, " + home
                            + ", which has not said which groups it takes. Each broker needs a bridge "
                            + "straight to each home of " + queue + ", and every node of both must be upgraded.");
        }
        return waitFor(report.obstacleTo(queue.name(), groupKey, map.homesOf(queue.name())), report, home, queue);
    }

    private @Nullable Wait waitFor(
            HomeReport.@Nullable Obstacle obstacle, HomeReport report, String home, Destination queue) {
        if (obstacle == null) {
            return null;
        }
        String other = obstacle.broker();
        return switch (obstacle.kind()) {
            case DISAGREES ->
                new Wait(
                        "homes-disagree",
                        "Waits until the brokers agree on the homes of " + queue + ". Here they are "
                                + listed(map.homesOf(queue.name())) + ", and on " + other + " they are "
                                + listed(report.answers()
                                        .getOrDefault(other, report)
                                        .homesOf(queue.name())) + ".");
            case UNHEARD ->
                new Wait(
                        "group-moving",
                        "Waits until " + (report.broker().equals(home) ? "its home, " + home + "," : report.broker())
                                + " has heard from " + other
                                + ", which may have earlier messages of its group. If " + other
                                + " is lost for good, reclaim it on " + report.broker() + ".");
            case HAS_LEFTOVERS ->
                new Wait(
                        "group-moving",
                        "Waits until the earlier messages of its group on " + other
                                + " are consumed, and then goes to its new home, " + home + ".");
        };
    }

    /** A sentence for each neighbour that has another list for the queue. */
    List<String> disagreementsOn(Destination queue) {
        return heard.values().stream()
                .sorted(Comparator.comparing(HomeReport::broker))
                .flatMap(
                        other -> Stream.ofNullable(disagreement(other, queue.name(), its -> its.homesOf(queue.name()))))
                .toList();
    }

    /** A sentence for each thing that keeps the report's broker from ending the queue's handover. */
    static List<String> handoverOf(HomeReport report, Destination queue, boolean sendsToAFormerHome) {
        if (sendsToAFormerHome) {
            return Stream.concat(
                            Stream.of(report.broker() + " has messages on their way to a former home."),
                            obstaclesIn(report, queue).stream())
                    .toList();
        }
        List<String> obstacles = obstaclesIn(report, queue);
        // All handovers end together, and until then a restart makes the broker ask every former home again.
        return obstacles.isEmpty() && report.handovers().stream().anyMatch(queues -> queues.matches(queue.name()))
                ? List.of("The handover of other queues has not ended.")
                : obstacles;
    }

    private static List<String> obstaclesIn(HomeReport report, Destination queue) {
        return report.handovers().stream()
                .filter(queues -> queues.matches(queue.name()))
                .flatMap(queues -> report.obstaclesToEnding(queues).stream())
                .distinct()
                .map(HomeExplanations::inWords)
                .toList();
    }

    /** The first thing on which that neighbour's lists differ from this broker's, or null. */
    public @Nullable String disagreementWith(HomeReport other) {
        HomeMap theirs = other.history().current();
        return Stream.concat(map.rules().stream(), theirs.rules().stream())
                .map(HomeMap.Rule::queues)
                .flatMap(queues ->
                        Stream.ofNullable(disagreement(other, queues.toString(), its -> homesIn(its, queues))))
                .findFirst()
                .orElse(null);
    }

    /**
     * Both brokers say it in the same words. One that is no home of the queues, and has no list for them, only consumes
     * from them, and a single home needs no list.
     */
    private @Nullable String disagreement(HomeReport other, String queues, Function<HomeMap, List<String>> homesIn) {
        if (own != null && own.hasAlwaysDifferedFrom(other, homesIn)) {
            return null;
        }
        List<String> here = homesIn.apply(map);
        List<String> there = homesIn.apply(other.history().current());
        boolean unconcerned =
                (there.isEmpty() && !here.contains(other.broker())) || (here.isEmpty() && !there.contains(brokerName));
        if (unconcerned || here.equals(there) || here.size() + there.size() < 2) {
            return null;
        }
        String ours = listed(here) + " on " + brokerName;
        String theirs = listed(there) + " on " + other.broker();
        return "The homes of " + queues + " are "
                + (brokerName.compareTo(other.broker()) < 0 ? ours + ", but " + theirs : theirs + ", but " + ours)
                + ".";
    }

    private static String inWords(HomeReport.Obstacle obstacle) {
        return obstacle.broker()
                + switch (obstacle.kind()) {
                    case UNHEARD -> " has not been heard from.";
                    case DISAGREES -> " has another list.";
                    case HAS_LEFTOVERS -> " may still have messages of groups that move.";
                };
    }

    private static List<String> homesIn(HomeMap map, DestinationPattern queues) {
        return map.listsFor(queues).stream().findFirst().orElse(List.of());
    }

    private static String listed(List<String> homes) {
        return homes.isEmpty() ? "not set" : homes.toString();
    }
}
