package io.waybill.core.engine;

import io.waybill.core.record.Attempts;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One backlog's subscribers, and whose turn it is. */
final class Roster {

    private final List<Subscriber> subscribers = new ArrayList<>();
    private List<Matches> selective = List.of();
    private @Nullable Subscriber exclusive;
    private int topPriority;
    private int turn;

    List<Subscriber> all() {
        return subscribers;
    }

    /** The findings of those with a selector. */
    List<Matches> selective() {
        return selective;
    }

    /** Those among whom groups can be shared evenly. */
    List<Subscriber> peers() {
        return subscribers.stream()
                .filter(each -> isActive(each) && each.priority() == topPriority && each.matches == null)
                .toList();
    }

    boolean hasExclusive() {
        return exclusive != null;
    }

    void add(Subscriber subscriber) {
        subscribers.add(subscriber);
        elect();
    }

    void remove(Subscriber subscriber) {
        int index = subscribers.indexOf(subscriber);
        subscribers.remove(index);
        if (index < turn) {
            turn--;
        }
        elect();
    }

    /** Whether it may be given messages at all. */
    boolean isActive(Subscriber subscriber) {
        return subscriber.isOpen() && (exclusive == null || exclusive == subscriber);
    }

    /** Whether an active subscriber is the only one. */
    boolean isAlone(Subscriber subscriber) {
        return exclusive == subscriber || subscribers.size() == 1;
    }

    /**
     * Who gets an entry, of those that could and have room: the one with the highest priority, then one that is not
     * busy retrying, then (for a named group) the one with the fewest groups, then the next in turn.
     */
    @Nullable
    Subscriber choose(Group group, Attempts next, Predicate<Subscriber> could) {
        Subscriber best = null;
        for (int i = 0; i < subscribers.size(); i++) {
            Subscriber candidate = subscribers.get((turn + i) % subscribers.size());
            if ((best == null || isBetter(candidate, best, group))
                    && isActive(candidate)
                    && could.test(candidate)
                    && candidate.accepts(next)) {
                best = candidate;
                if (best.priority() == topPriority
                        && !best.isRetrying()
                        && (!group.isNamed() || best.groupsOwned == 0)) {
                    break;
                }
            }
        }
        return best;
    }

    void passTurn(Subscriber served) {
        int at = turn % subscribers.size();
        while (subscribers.get(at) != served) {
            at = (at + 1) % subscribers.size();
        }
        turn = at + 1;
    }

    private static boolean isBetter(Subscriber candidate, Subscriber best, Group group) {
        if (candidate.priority() != best.priority()) {
            return candidate.priority() > best.priority();
        }
        return candidate.isRetrying() != best.isRetrying()
                ? best.isRetrying()
                : group.isNamed() && candidate.groupsOwned < best.groupsOwned;
    }

    /** The exclusive subscriber with the highest priority leads, and of equals the one that came first. */
    private void elect() {
        Subscriber leader = null;
        topPriority = Integer.MIN_VALUE;
        for (Subscriber each : subscribers) {
            topPriority = Math.max(topPriority, each.priority());
            if (each.isExclusive() && (leader == null || each.priority() > leader.priority())) {
                leader = each;
            }
        }
        exclusive = leader;
        selective = subscribers.stream()
                .flatMap(each -> Stream.ofNullable(each.matches))
                .toList();
    }
}
