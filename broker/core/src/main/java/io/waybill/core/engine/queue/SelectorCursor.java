package io.waybill.core.engine.queue;

import com.carrotsearch.hppc.LongLongHashMap;
import com.carrotsearch.hppc.LongObjectHashMap;
import io.waybill.core.engine.runtime.HeapBudget;
import io.waybill.core.message.Message;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BacklogKind;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.Comparator;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What one subscriber's selector has found in its backlog. Each message is judged once, and only when the
 * subscriber has room and nothing older to take, so a match is found behind any backlog.
 */
final class SelectorCursor implements SelectorScan.Reader {

    private static final int HEAP_BYTES_PER_GROUP = 128;
    private static final int HEAP_BYTES_PER_WORD = 32;

    /** What it needs of its backlog's dispatcher. */
    interface Owner {
        SelectorScan scan();

        void wake();

        /** The entry came from a topic's history, and the subscription's selector does not match it. */
        void dropUnwanted(long position, long actor);
    }

    /** The matches that wait in one group's chain. */
    static final class GroupMatches {
        long first;
        long rank;
        private int count;
        private boolean isPromising;

        private GroupMatches(long first, long rank) {
            this.rank = rank;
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
    private final HeapBudget.Share heap;
    /** A bit for each position that matched, in words of 64. */
    private final LongLongHashMap matched = new LongLongHashMap();

    private final LongObjectHashMap<GroupMatches> byGroup = new LongObjectHashMap<>();
    /** The matches of groups that have not been found blocked since their group last changed. */
    private final TreeSet<GroupMatches> promising = new TreeSet<>(Comparator.comparingLong(matches -> matches.rank));

    /** The key that every match has, or {@link Entry#UNCORRELATED}. */
    private final int correlationKey;

    private final @Nullable LongPredicate groupFilter;

    /** On a prioritized backlog, nothing is offered until what it held at the start has been judged. */
    private final long judgesFirstUntil;

    private long judgedUntil;
    private boolean closed;

    SelectorCursor(
            QueueConsumer consumer,
            Backlog backlog,
            GroupTable groups,
            QueueConsumers consumers,
            boolean prioritized,
            HeapBudget budget,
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
        this.groupFilter = consumer.filter.groupsAt(backlog.definition().destination());
        this.heap = budget.newShare(owner::wake);
        this.judgesFirstUntil = backlog.nextPosition();
    }

    void close() {
        closed = true;
        heap.clear();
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
                if (mayTake(matches)) {
                    return matches;
                }
                withdraw(matches);
            }
        } while (owner.scan().advance(this));
        return null;
    }

    private boolean judgeAhead() {
        for (boolean more = true; more; ) {
            more = owner.scan().advance(this);
        }
        return judgedUntil >= judgesFirstUntil || !hasHeap();
    }

    boolean hasHeap() {
        return heap.mayGrow();
    }

    private boolean mayTake(GroupMatches matches) {
        return groups.mayTake(Objects.requireNonNull(groups.chainOf(matches.first)), matches.first, consumer);
    }

    /** Whether this is the match that {@link #next} gave. */
    boolean offers(long position) {
        GroupMatches matches = promising.isEmpty() ? null : promising.first();
        return matches != null && matches.first == position && mayTake(matches);
    }

    boolean isSearching() {
        return consumers.isActive(consumer)
                && (promising.isEmpty() || prioritized)
                && judgedUntil < backlog.nextPosition()
                && hasHeap();
    }

    /** Whether it is known not to match. */
    boolean rejects(long position) {
        return (correlationKey != Entry.UNCORRELATED && entries.correlationKey(position) != correlationKey)
                || (position < judgedUntil && !isMatch(position));
    }

    void linked(Group group, long position) {
        if (isMatch(position)) {
            GroupMatches matches = byGroup.get(group.key);
            if (matches == null) {
                matches = new GroupMatches(position, groups.rank(position));
                byGroup.put(group.key, matches);
                heap.add(HEAP_BYTES_PER_GROUP);
            }
            if (position < matches.first) {
                withdraw(matches);
                matches.first = position;
                matches.rank = groups.rank(position);
            }
            matches.count++;
            offer(matches);
        }
    }

    /** The entry is still in its chain during this call. */
    void unlinking(Group group, long position) {
        GroupMatches matches = isMatch(position) ? byGroup.get(group.key) : null;
        if (matches == null) {
            return;
        }
        withdraw(matches);
        if (--matches.count == 0) {
            byGroup.remove(group.key);
            heap.add(-HEAP_BYTES_PER_GROUP);
            return;
        }
        while (matches.first == position || !isMatch(matches.first)) {
            matches.first = groups.next(group, matches.first);
        }
        matches.rank = groups.rank(matches.first);
        offer(matches);
    }

    void changed(Group group) {
        GroupMatches matches = byGroup.get(group.key);
        if (matches != null) {
            offer(matches);
        }
    }

    private void offer(GroupMatches matches) {
        if (!matches.isPromising) {
            matches.isPromising = true;
            promising.add(matches);
        }
    }

    private void withdraw(GroupMatches matches) {
        if (matches.isPromising) {
            matches.isPromising = false;
            promising.remove(matches);
        }
    }

    void removed(long position) {
        if (isMatch(position) && matched.addTo(position / Long.SIZE, -bit(position)) == 0) {
            matched.remove(position / Long.SIZE);
            heap.add(-HEAP_BYTES_PER_WORD);
        }
    }

    @Override
    public int correlationKey() {
        return correlationKey;
    }

    @Override
    public long judgedUntil() {
        return judgedUntil;
    }

    @Override
    public void passTo(long position) {
        judgedUntil = Math.max(judgedUntil, position);
    }

    @Override
    public boolean wantsMore() {
        return !closed && hasHeap();
    }

    @Override
    public boolean judgesByGroup() {
        return groupFilter != null;
    }

    @Override
    public void judge(long position, @Nullable Message message) {
        if (groupFilter != null
                ? groupFilter.test(entries.groupKey(position))
                : consumer.filter.selects(backlog, position, Objects.requireNonNull(message))) {
            match(position);
        } else if (backlog.kind() == BacklogKind.SUBSCRIPTION || consumer.groupsOwned > 0) {
            passOver(position);
        }
    }

    @Override
    public void match(long position) {
        heap.add(matched.containsKey(position / Long.SIZE) ? 0 : HEAP_BYTES_PER_WORD);
        matched.addTo(position / Long.SIZE, bit(position));
        Group group = groups.chainOf(position);
        if (group != null) {
            linked(group, position);
            owner.wake();
        }
    }

    private void passOver(long position) {
        Group group = groups.chainOf(position);
        if (group != null && backlog.kind() == BacklogKind.SUBSCRIPTION) {
            owner.dropUnwanted(position, consumer.options.actor());
        } else if (group != null && group.owner == consumer && group.head == position) {
            groups.refresh(group);
            owner.wake();
        }
    }

    private boolean isMatch(long position) {
        return (matched.get(position / Long.SIZE) & bit(position)) != 0;
    }

    private static long bit(long position) {
        return 1L << (position % Long.SIZE);
    }
}
