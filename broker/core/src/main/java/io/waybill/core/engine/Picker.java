package io.waybill.core.engine;

import io.waybill.core.state.Entries;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of one backlog's messages goes to which subscriber. A subscriber always gets the oldest message that
 * it may have, or on a prioritized backlog the most urgent. Without selectors nothing is scanned, and there is no look-ahead window, so no group can hide another.
 */
final class Picker {

    private final Dispatcher dispatcher;
    private final Entries entries;
    private final Roster roster;
    private final GroupTable groups;
    private int budget;
    private boolean waitsForMemory;

    Picker(Dispatcher dispatcher) {
        this.dispatcher = dispatcher;
        this.entries = dispatcher.backlog.entries();
        this.roster = dispatcher.roster;
        this.groups = dispatcher.groups;
    }

    /** Returns how many entries it dealt with. */
    int pick(int limit) {
        if (isHalted()) {
            return 0;
        }
        budget = limit;
        waitsForMemory = false;
        roster.selective().forEach(Matches::startTurn);
        pickUnowned();
        for (Seat seat : roster.all()) {
            pickOwned(seat);
        }
        pickMatches();
        return limit - budget;
    }

    boolean isHalted() {
        return dispatcher.isPaused() || waitsForPredecessor();
    }

    /**
     * An exclusive subscriber starts only once nothing can come back from an exclusive one that it has displaced, or
     * from what a closed one left in a transaction or on another broker.
     */
    private boolean waitsForPredecessor() {
        Seat exclusive = roster.exclusive();
        return exclusive != null
                && dispatcher.unsettled() - dispatcher.loans.countOn(exclusive.account())
                        > roster.all().stream()
                                .filter(seat -> seat == exclusive || !seat.isExclusive())
                                .mapToInt(seat -> seat.held)
                                .sum();
    }

    private void pickUnowned() {
        while (mayGoOn()) {
            // Judging a message can change what is ready, so selectors have their look first.
            roster.selective().forEach(this::nextMatch);
            Group group = groups.unowned.first();
            if (group == null) {
                return;
            }
            long head = group.head;
            Seat chosen = roster.choose(
                    group, entries.attempts(head), each -> each.matches == null || each.matches.offers(head));
            if (chosen == null) {
                return;
            }
            Group own = olderOwnGroup(chosen);
            if (own == null) {
                roster.passTurn(chosen);
                give(chosen, group, head);
            } else if (chosen.accepts(entries.attempts(own.head))) {
                give(chosen, own, own.head);
            } else {
                return;
            }
        }
    }

    private void pickOwned(Seat seat) {
        while (mayGoOn()) {
            Group own = olderOwnGroup(seat);
            if (own == null || !seat.accepts(entries.attempts(own.head))) {
                return;
            }
            give(seat, own, own.head);
        }
    }

    /** The subscriber's oldest ready group, unless a group without an owner has an older message. */
    private @Nullable Group olderOwnGroup(Seat seat) {
        Group own = seat.matches == null ? seat.ready.first() : null;
        Group unowned = groups.unowned.first();
        return own != null && (unowned == null || own.rank < unowned.rank) ? own : null;
    }

    private void pickMatches() {
        while (mayGoOn()) {
            Matches.Lane oldest = null;
            for (Matches matches : roster.selective()) {
                Matches.Lane lane = nextMatch(matches);
                if (lane != null
                        && (oldest == null || lane.rank < oldest.rank)
                        && matches.seat.accepts(entries.attempts(lane.first))) {
                    oldest = lane;
                }
            }
            if (oldest == null) {
                return;
            }
            long position = oldest.first;
            Seat chosen = roster.choose(
                    oldest.group,
                    entries.attempts(position),
                    each -> each.matches != null && each.matches.offers(position));
            if (chosen == null) {
                return;
            }
            roster.passTurn(chosen);
            give(chosen, oldest.group, position);
        }
    }

    private Matches.@Nullable Lane nextMatch(Matches matches) {
        return roster.isActive(matches.seat) && matches.seat.hasRoom() ? matches.next() : null;
    }

    private void give(Seat seat, Group group, long position) {
        waitsForMemory = !dispatcher.give(seat, group, position);
        budget -= waitsForMemory ? 0 : 1;
    }

    private boolean mayGoOn() {
        return budget > 0 && !waitsForMemory;
    }
}
