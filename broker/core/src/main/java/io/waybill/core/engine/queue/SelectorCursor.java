package io.waybill.core.engine.queue;

import com.carrotsearch.hppc.LongLongHashMap;
import io.waybill.core.engine.runtime.BacklogCursor;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BacklogKind;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What one subscriber's selector has found in its backlog. Each message is read and judged once, and only when the
 * subscriber has room and nothing older to take, so a match is found behind any backlog.
 */
final class SelectorCursor {

    private static final int JUDGED_PER_TURN = 1024;

    /** What it needs of its backlog's dispatcher. */
    interface Owner {
        /** The entries with that key, or all for {@link Entry#UNCORRELATED}. */
        BacklogCursor read(int correlationKey);

        void wake();

        /** The entry came from a topic's history, and the subscription's selector does not match it. */
        void dropUnwanted(long position, long actor);
    }

    /** The matches that wait in one group's chain. */
    static final class GroupMatches {
        final Group group;
        long first;
        long rank;
        private int count;

        private GroupMatches(Group group, long first, long rank) {
            this.rank = rank;
            this.group = group;
            this.first = first;
        }
    }

    final QueueConsumer consumer;
    private final Backlog backlog;
    private final GroupTable groups;
    private final QueueConsumers consumers;
    private final boolean prioritized;
    private final Owner owner;

    private final Entries entries;
    private final BacklogCursor cursor;
    /** A bit for each position that matched, in words of 64. */
    private final LongLongHashMap matched = new LongLongHashMap();

    private final Map<Group, GroupMatches> byGroup = new HashMap<>();
    /** The matches of groups that have not been found blocked since their group last changed. */
    private final TreeSet<GroupMatches> promising = new TreeSet<>(Comparator.comparingLong(matches -> matches.rank));

    /** The key that every match has, or {@link Entry#UNCORRELATED}. */
    private final int correlationKey;

    /** On a prioritized backlog, nothing is offered until what it held at the start has been judged. */
    private final long judgesFirstUntil;

    private int judged;

    SelectorCursor(
            QueueConsumer consumer,
            Backlog backlog,
            GroupTable groups,
            QueueConsumers consumers,
            boolean prioritized,
            Owner owner) {
        this.consumer = consumer;
        this.backlog = backlog;
        this.groups = groups;
        this.consumers = consumers;
        this.prioritized = prioritized;
        this.owner = owner;
        this.entries = backlog.entries();
        // A subscription has to see what it does not want, in order to drop it.
        String correlationId = backlog.kind() == BacklogKind.SUBSCRIPTION ? null : consumer.filter.correlationId();
        this.correlationKey = correlationId == null ? Entry.UNCORRELATED : Entry.correlationKey(correlationId);
        this.cursor = owner.read(correlationKey);
        this.judgesFirstUntil = backlog.nextPosition();
    }

    void startTurn() {
        judged = 0;
    }

    /** The group with the oldest match that the subscriber may take now. If more may turn up, it wakes the dispatcher. */
    @Nullable
    GroupMatches next() {
        if (prioritized && !judgeAhead()) {
            return null;
        }
        do {
            while (!promising.isEmpty()) {
                GroupMatches matches = promising.first();
                if (groups.mayTake(matches.group, matches.first, consumer)) {
                    return matches;
                }
                promising.remove(matches);
            }
        } while (judgeOne());
        return null;
    }

    private boolean judgeAhead() {
        for (boolean more = true; more; ) {
            more = judgeOne();
        }
        return cursor.hasPassed(judgesFirstUntil - 1) || cursor.isAtEnd();
    }

    /** Whether this is the match that {@link #next} gave. */
    boolean offers(long position) {
        GroupMatches matches = promising.isEmpty() ? null : promising.first();
        return matches != null && matches.first == position && groups.mayTake(matches.group, position, consumer);
    }

    boolean isSearching() {
        return consumers.isActive(consumer) && (promising.isEmpty() || prioritized) && !cursor.isAtEnd();
    }

    /** Whether it is known not to match. */
    boolean rejects(long position) {
        return (correlationKey != Entry.UNCORRELATED && entries.correlationKey(position) != correlationKey)
                || (cursor.hasPassed(position) && !isMatch(position));
    }

    void linked(Group group, long position) {
        if (isMatch(position)) {
            GroupMatches matches =
                    byGroup.computeIfAbsent(group, unused -> new GroupMatches(group, position, groups.rank(position)));
            promising.remove(matches);
            matches.first = Math.min(matches.first, position);
            matches.rank = groups.rank(matches.first);
            matches.count++;
            promising.add(matches);
        }
    }

    /** The entry is still in its chain during this call. */
    void unlinking(Group group, long position) {
        GroupMatches matches = isMatch(position) ? byGroup.get(group) : null;
        if (matches == null) {
            return;
        }
        promising.remove(matches);
        if (--matches.count == 0) {
            byGroup.remove(group);
            return;
        }
        while (matches.first == position || !isMatch(matches.first)) {
            matches.first = entries.next(matches.first);
        }
        matches.rank = groups.rank(matches.first);
        promising.add(matches);
    }

    void changed(Group group) {
        GroupMatches matches = byGroup.get(group);
        if (matches != null) {
            promising.add(matches);
        }
    }

    void removed(long position) {
        if (isMatch(position) && matched.addTo(position / Long.SIZE, -bit(position)) == 0) {
            matched.remove(position / Long.SIZE);
        }
    }

    private boolean judgeOne() {
        if (judged >= JUDGED_PER_TURN) {
            owner.wake();
            return false;
        }
        BacklogCursor.Item item = cursor.poll();
        if (item == null) {
            return false;
        }
        judged++;
        long position = item.position();
        Group group = groups.chainOf(position);
        if (consumer.filter.selects(backlog, position, item.content().message())) {
            matched.addTo(position / Long.SIZE, bit(position));
            if (group != null) {
                linked(group, position);
            }
        } else if (group != null && backlog.kind() == BacklogKind.SUBSCRIPTION) {
            owner.dropUnwanted(position, consumer.options.actor());
        } else if (group != null && group.owner == consumer && group.head == position) {
            groups.refresh(group);
            owner.wake();
        }
        return true;
    }

    private boolean isMatch(long position) {
        return (matched.get(position / Long.SIZE) & bit(position)) != 0;
    }

    private static long bit(long position) {
        return 1L << (position % Long.SIZE);
    }
}
