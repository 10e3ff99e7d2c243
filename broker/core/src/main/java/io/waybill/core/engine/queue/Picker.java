package io.waybill.core.engine.queue;

import io.waybill.core.state.Entries;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of one backlog's messages goes to which subscriber. A subscriber always gets the oldest message that
 * it may have, or on a prioritized backlog the most urgent. Without selectors nothing is scanned, and there is no look-ahead window, so no group can hide another.
 */
public final class Picker {

    private static final int LOOKS_PER_PICK = 128;

    private final Dispatcher dispatcher;
    private final HandOff handOff;
    private final Entries entries;
    private final QueueConsumers consumers;
    private final GroupTable groups;
    private int budget;
    private boolean waitsForMemory;

    Picker(Dispatcher dispatcher, HandOff handOff) {
        this.handOff = handOff;
        this.dispatcher = dispatcher;
        this.entries = dispatcher.backlog.entries();
        this.consumers = dispatcher.consumers;
        this.groups = dispatcher.groups;
    }

    /** Returns how many entries it dealt with. */
    int pick(int limit) {
        if (isHalted()) {
            return 0;
        }
        budget = limit;
        waitsForMemory = false;

        pickUnowned();
        for (int i = 0; i < consumers.attended().size() && mayGoOn(); i++) {
            pickOwned(consumers.attended().get(i));
        }
        pickMatches();
        return Math.min(limit, limit - budget);
    }

    boolean isHalted() {
        return dispatcher.isPaused()
                || dispatcher.awaitsConsumers()
                || dispatcher.isOutOfOrder()
                || waitsForPredecessor();
    }

    /**
     * An exclusive subscriber starts only once nothing can come back from an exclusive one that it has displaced, or
     * from what a closed one left in a transaction or on hold.
     */
    private boolean waitsForPredecessor() {
        QueueConsumer exclusive = consumers.exclusive();
        int unsettled =
                exclusive == null ? 0 : dispatcher.unsettled() - dispatcher.holds.countNotAwaitedBy(exclusive.holder());
        return exclusive != null
                && unsettled > exclusive.held
                && unsettled
                        > consumers.all().stream()
                                .filter(consumer -> consumer == exclusive || !consumer.isExclusive())
                                .mapToInt(consumer -> consumer.held)
                                .sum();
    }

    private void pickUnowned() {
        while (mayGoOn()) {
            // Judging a message can change what is ready, so selectors have their look first.
            consumers.selective().forEach(this::nextMatch);
            Group group = groups.firstUnowned();
            if (group == null) {
                return;
            }
            long head = group.head;
            QueueConsumer chosen = consumers.choose(
                    group, entries.attempts(head), each -> each.cursor == null || each.cursor.offers(head));
            if (chosen == null) {
                return;
            }
            Group own = olderOwnGroup(chosen);
            if (own == null) {
                consumers.passTurn(chosen);
                give(chosen, group, head);
            } else if (chosen.accepts(entries.attempts(own.head))) {
                give(chosen, own, own.head);
            } else {
                return;
            }
        }
    }

    private void pickOwned(QueueConsumer consumer) {
        while (mayGoOn()) {
            Group own = olderOwnGroup(consumer);
            if (own == null || !consumer.accepts(entries.attempts(own.head))) {
                return;
            }
            give(consumer, own, own.head);
        }
    }

    /** The subscriber's oldest ready group, unless a group without an owner has an older message. */
    private @Nullable Group olderOwnGroup(QueueConsumer consumer) {
        Group own = consumer.cursor == null ? consumer.ready.first() : null;
        Group unowned = groups.firstUnowned();
        return own != null && (unowned == null || own.rank < unowned.rank) ? own : null;
    }

    private void pickMatches() {
        while (mayGoOn()) {
            SelectorCursor.GroupMatches oldest = null;
            for (SelectorCursor cursor : consumers.selective()) {
                SelectorCursor.GroupMatches matches = nextMatch(cursor);
                if (matches != null
                        && (oldest == null || matches.rank < oldest.rank)
                        && cursor.consumer.accepts(entries.attempts(matches.first))) {
                    oldest = matches;
                }
            }
            if (oldest == null) {
                return;
            }
            long position = oldest.first;
            Group group = Objects.requireNonNull(groups.chainOf(position));
            QueueConsumer chosen = consumers.choose(
                    group, entries.attempts(position), each -> each.cursor != null && each.cursor.offers(position));
            if (chosen == null) {
                return;
            }
            consumers.passTurn(chosen);
            give(chosen, group, position);
        }
    }

    private SelectorCursor.@Nullable GroupMatches nextMatch(SelectorCursor cursor) {
        return consumers.isActive(cursor.consumer) && cursor.consumer.hasRoom() ? cursor.next() : null;
    }

    private void give(QueueConsumer consumer, Group group, long position) {
        waitsForMemory = !handOff.give(consumer, group, position);
        // A choice among very many consumers or selectors counts as several.
        budget -= waitsForMemory
                ? 0
                : 1 + (int) ((consumers.looks + consumers.selective().size()) / LOOKS_PER_PICK);
        consumers.looks = 0;
    }

    private boolean mayGoOn() {
        return budget > 0 && !waitsForMemory;
    }
}
