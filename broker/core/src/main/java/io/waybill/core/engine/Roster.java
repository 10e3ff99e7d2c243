package io.waybill.core.engine;

import io.waybill.core.record.Attempts;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One backlog's subscribers, and whose turn it is. */
final class Roster {

    private final List<Seat> seats = new ArrayList<>();
    private List<Matches> selective = List.of();
    private @Nullable Seat exclusive;
    private int topPriority;
    private int turn;

    List<Seat> all() {
        return seats;
    }

    /** The findings of those with a selector. */
    List<Matches> selective() {
        return selective;
    }

    /** Those among whom groups can be shared evenly. */
    List<Seat> peers() {
        return seats.stream()
                .filter(each -> isActive(each) && each.priority() == topPriority && each.matches == null)
                .toList();
    }

    @Nullable
    Seat exclusive() {
        return exclusive;
    }

    void add(Seat seat) {
        seats.add(seat);
        elect();
    }

    void remove(Seat seat) {
        int index = seats.indexOf(seat);
        seats.remove(index);
        if (index < turn) {
            turn--;
        }
        elect();
    }

    /** Whether it may be given messages at all. */
    boolean isActive(Seat seat) {
        return seat.isOpen() && (exclusive == null || exclusive == seat);
    }

    /** Whether an active subscriber is the only one. */
    boolean isAlone(Seat seat) {
        return exclusive == seat || seats.size() == 1;
    }

    /**
     * Who gets an entry, of those that could and have room: the one with the highest priority, then one that is not
     * busy retrying, then (for a named group) the one with the fewest groups, then the next in turn.
     */
    @Nullable
    Seat choose(Group group, Attempts next, Predicate<Seat> could) {
        Seat best = null;
        for (int i = 0; i < seats.size(); i++) {
            Seat candidate = seats.get((turn + i) % seats.size());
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

    void passTurn(Seat served) {
        int at = turn % seats.size();
        while (seats.get(at) != served) {
            at = (at + 1) % seats.size();
        }
        turn = at + 1;
    }

    private static boolean isBetter(Seat candidate, Seat best, Group group) {
        if (candidate.priority() != best.priority()) {
            return candidate.priority() > best.priority();
        }
        return candidate.isRetrying() != best.isRetrying()
                ? best.isRetrying()
                : group.isNamed() && candidate.groupsOwned < best.groupsOwned;
    }

    /** The exclusive subscriber with the highest priority leads, and of equals the one that came first. */
    void elect() {
        Seat leader = null;
        topPriority = Integer.MIN_VALUE;
        for (Seat each : seats) {
            topPriority = Math.max(topPriority, each.priority());
            if (each.isExclusive() && (leader == null || each.priority() > leader.priority())) {
                leader = each;
            }
        }
        exclusive = leader;
        selective =
                seats.stream().flatMap(each -> Stream.ofNullable(each.matches)).toList();
    }
}
