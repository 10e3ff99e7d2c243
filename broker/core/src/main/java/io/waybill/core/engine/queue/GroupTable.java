package io.waybill.core.engine.queue;

import static io.waybill.core.state.Entries.NONE;

import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.Ordering;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import io.waybill.core.state.Slab;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One backlog's groups and who owns them. After every change, {@link #refresh} puts a group in exactly one place:
 *
 * <pre>
 * head         owner             place
 * may go out   none              ready for anyone
 * may go out   may keep it       ready for its owner
 * any          must give it up   nowhere, until nothing of it is unsettled; then it has no owner
 * held back    any               nowhere, until its back-off ends or an operator acts
 * none         may keep it       its owner's idle groups, once nothing of it is unsettled
 * none         none              forgotten
 * </pre>
 *
 * A strict group is one that must be given up after every message.
 */
public final class GroupTable {

    /** What keeps a group's head from going out, whatever room its consumers have. */
    public enum Obstacle {
        NONE,
        NOTHING_WAITS,
        HELD_BACK,
        DRAINING
    }

    /** No position comes near these bits. */
    private static final int PRIORITY_SHIFT = 56;

    private ReadyGroups unowned = new ReadyGroups();

    private final Entries entries;
    private final GroupChains chains;
    private final QueueConsumers consumers;
    private final RetrySchedule retries;
    private boolean strict;
    private boolean prioritized;

    /** A bridge of a lower priority than this gives a group up whenever none of it is out. */
    private int bridgesYieldBelow = Integer.MIN_VALUE;

    private final GroupBudget budget;
    private final GroupStore store;

    GroupTable(
            Entries entries,
            QueueConsumers consumers,
            RetrySchedule retries,
            DestinationPolicy policy,
            GroupBudget budget,
            Slab slab) {
        this.budget = budget;
        this.store = new GroupStore(budget, slab, this::rank);
        this.entries = entries;
        this.chains = new GroupChains(entries);
        this.consumers = consumers;
        this.retries = retries;
        orderBy(policy.dispatch());
    }

    /** It may change only while there is no group. */
    void orderBy(DispatchPolicy policy) {
        strict = policy.ordering() == Ordering.STRICT;
        prioritized = policy.prioritized();
    }

    /**
     * While one of these consumers has room, groups come back to them from other brokers. None is made to drain, since a
     * consumer that acknowledges in batches would never finish a batch once it had lost all its groups.
     */
    void offerBridgedGroupsTo(List<QueueConsumer> preferred) {
        bridgesYieldBelow = preferred.stream()
                .filter(each -> each.holder() == null && each.hasRoom())
                .mapToInt(QueueConsumer::priority)
                .findFirst()
                .orElse(Integer.MIN_VALUE);
    }

    /** For a look only, unless it has an owner or something unsettled. */
    public @Nullable Group find(long key) {
        return store.find(key);
    }

    public long dormantCount() {
        return store.dormantCount();
    }

    /** All that are on the heap, and the first so many of the dormant ones that are held back, and that are not. */
    public List<Group> listed(int limit) {
        List<Group> listed = new ArrayList<>();
        store.forEachOnHeap(listed::add);
        for (PositionSet ranks : List.of(store.heldBackRanks, store.readyRanks)) {
            LongStream.iterate(ranks.firstFrom(0), rank -> rank != NONE, rank -> ranks.firstFrom(rank + 1))
                    .limit(Math.max(0, limit))
                    .forEach(rank -> listed.add(Objects.requireNonNull(chainOf(positionOf(rank)))));
        }
        return listed;
    }

    /** Of the groups that anyone may take, the one whose head is first in line. */
    @Nullable
    Group firstUnowned() {
        Group first = unowned.first();
        long dormant = store.readyRanks.firstFrom(0);
        if (dormant != NONE && (first == null || dormant < first.rank)) {
            first = of(positionOf(dormant));
            unowned.offer(first, dormant);
        }
        return first;
    }

    private static long positionOf(long rank) {
        return rank & ((1L << PRIORITY_SHIFT) - 1);
    }

    public long readyCount() {
        long ready = unowned.size()
                + store.readyRanks.size()
                + consumers.all().stream().mapToLong(each -> each.ready.size()).sum();
        for (long key = Entry.UNGROUPED; key <= Entry.TOP_PRIORITY; key++) {
            Group ungrouped = find(key);
            ready -= ungrouped != null && ungrouped.readyIn != null ? 1 : 0;
        }
        return ready;
    }

    /** Of two waiting entries, the one with the lower rank goes first. */
    long rank(long position) {
        return prioritized
                ? (long) (Entry.TOP_PRIORITY - entries.priority(position)) << PRIORITY_SHIFT | position
                : position;
    }

    /** The group in whose chain the entry waits, if it waits in one. It is for a look only. */
    public @Nullable Group chainOf(long position) {
        return chains.contains(position) ? find(keyOf(position)) : null;
    }

    /** The entry's group, wherever the entry is. Whoever asks must {@link #refresh} it. */
    Group of(long position) {
        return store.provide(keyOf(position));
    }

    private long keyOf(long position) {
        long key = entries.groupKey(position);
        return prioritized && key == Entry.UNGROUPED ? entries.priority(position) : key;
    }

    /** An entry starts to wait. */
    void add(long position) {
        Group group = of(position);
        chains.insert(group, position);
        tellSelectors(cursor -> cursor.linked(group, position));
        if (group.head == position || group.readyIn == null || !budget.keepsUnowned()) {
            refresh(group);
        }
    }

    /** An entry was out when the broker started, and holds its group until it is decided. */
    void reserve(long position) {
        Group group = of(position);
        group.unsettled++;
        group.draining |= group.isNamed() && (strict || entries.has(position, Entry.CLOSES_GROUP));
        refresh(group);
    }

    /** An entry that is out goes on hold. */
    void heldBy(Group group, String holder) {
        group.holds++;
        group.holder = holder;
    }

    /** An entry leaves its backlog, from wherever it is. */
    void remove(long position) {
        unlink(position);
        tellSelectors(cursor -> cursor.removed(position));
    }

    /** An entry stops waiting in its chain, if it does. */
    void unlink(long position) {
        if (chains.contains(position)) {
            Group group = of(position);
            unlink(group, position);
            refresh(group);
        }
    }

    /** Whether a subscriber with a selector may have this waiting entry. Only on a sticky queue can it pass others. */
    boolean mayTake(Group group, long position, QueueConsumer taker) {
        return obstacle(group) == Obstacle.NONE
                && (group.owner == null || group.owner == taker)
                && (position == group.head || !strict || !group.isNamed())
                && !retries.holds(position);
    }

    /** Hands a waiting entry to a subscriber, and says whether that subscriber gains the group with it. */
    boolean take(Group group, long position, Entry entry, QueueConsumer taker) {
        boolean gained = group.isNamed() && (group.owner != taker || group.draining);
        if (group.isNamed()) {
            if (group.owner == null) {
                group.owner = taker;
                taker.groupsOwned++;
            }
            group.draining = strict || entry.has(Entry.CLOSES_GROUP);
        }
        group.unsettled++;
        unlink(group, position);
        refresh(group);
        return gained;
    }

    /** An entry that was out is settled, or waits again. */
    void released(Group group) {
        group.unsettled--;
        refresh(group);
    }

    public void pause(Group group, boolean paused) {
        group.paused = paused;
        refresh(group);
    }

    /** An entry's back-off or its parking is over. */
    void retryEnded(long position) {
        if (chains.contains(position)) {
            refresh(of(position));
        } else {
            add(position);
        }
    }

    long next(Group group, long position) {
        return chains.next(group, position);
    }

    /** The backlog is deleted. */
    void clear() {
        store.clear();
        unowned = new ReadyGroups();
    }

    /** Makes an owned group leave its owner as soon as it can. */
    public void drain(Group group) {
        group.draining = true;
        refresh(group);
    }

    /** Such a bridge may have room again only once another consumer has had the group. */
    void takeFromFullBridge(long key) {
        Group group = find(key);
        if (group != null && group.owner != null && group.owner.holder() != null && !group.owner.hasRoom()) {
            drain(group);
        }
    }

    /** The groups that a subscriber owns and that nothing else would look at again. */
    List<Group> restingWith(QueueConsumer owner) {
        List<Group> groups = new ArrayList<>(owner.ready.copy());
        groups.addAll(owner.idle.copy());
        return groups;
    }

    /** A consumer has come or gone that names a holder, for which groups on hold may be waiting. */
    void reconsiderHeld() {
        List<Group> held = new ArrayList<>();
        store.forEachOnHeap(group -> {
            if (group.holds > 0) {
                held.add(group);
            }
        });
        held.forEach(this::refresh);
    }

    /** A group may go on to the holder that has its earlier messages, also through another consumer. */
    private void findSuccessor(Group group) {
        QueueConsumer owner = group.owner;
        if (group.isNamed() && group.holds == group.unsettled && (owner == null || !owner.isOpen())) {
            for (QueueConsumer successor : consumers.all()) {
                if (consumers.isActive(successor) && Objects.equals(successor.holder(), group.holder)) {
                    group.owner = successor;
                    successor.groupsOwned++;
                    return;
                }
            }
        }
    }

    void refresh(Group group) {
        if (group.holds > 0) {
            findSuccessor(group);
        } else if (group.owner == null && group.unsettled == 0) {
            group.draining = false;
        }
        QueueConsumer owner = group.owner;
        if (owner != null) {
            if (group.idle) {
                owner.idle.remove(group);
            }
            group.draining |= group.head != NONE && entries.has(group.head, Entry.RESTARTS_GROUP);
            if (group.unsettled == 0
                    && (group.draining
                            || !consumers.isActive(owner)
                            || isNoUseTo(owner, group)
                            || (owner.holder() != null && owner.priority() < bridgesYieldBelow)
                            || (group.head != NONE && !budget.keepsOwners()))) {
                owner.groupsOwned--;
                group.owner = null;
                group.draining = false;
            }
        }
        place(group);
        tellSelectors(cursor -> cursor.changed(group));
    }

    /** A pin must not keep a message from others when its owner's selector does not want it. */
    private static boolean isNoUseTo(QueueConsumer owner, Group group) {
        return owner.cursor != null && group.head != NONE && owner.cursor.rejects(group.head);
    }

    public Obstacle obstacle(Group group) {
        if (group.head == NONE) {
            return Obstacle.NOTHING_WAITS;
        }
        if (retries.holds(group.head)) {
            return Obstacle.HELD_BACK;
        }
        boolean free = group.owner == null ? group.unsettled == 0 || !group.isNamed() : mayContinue(group, group.owner);
        return free && !group.paused ? Obstacle.NONE : Obstacle.DRAINING;
    }

    private void place(Group group) {
        QueueConsumer owner = group.owner;
        if (owner == null
                && group.unsettled == 0
                && group.head != NONE
                && group.isNamed()
                && !group.paused
                && !budget.keepsUnowned()) {
            ReadyGroups.withdraw(group);
            store.makeDormant(group, obstacle(group) == Obstacle.NONE);
        } else if (obstacle(group) == Obstacle.NONE) {
            (owner == null ? unowned : owner.ready).offer(group, rank(group.head));
            if (owner != null) {
                consumers.attend(owner);
            }
        } else {
            ReadyGroups.withdraw(group);
            if (group.head == NONE && group.unsettled == 0) {
                rest(group);
            }
        }
    }

    /**
     * A sticky group need not drain if it could only come back to the same subscriber, which may be waiting for more.
     */
    private boolean mayContinue(Group group, QueueConsumer owner) {
        return consumers.isActive(owner) && (!group.draining || (!strict && consumers.isAlone(owner)));
    }

    private void rest(Group group) {
        QueueConsumer owner = group.owner;
        if (owner != null) {
            owner.idle.add(group);
            Group surplus = owner.idle.surplus();
            if (surplus != null) {
                drain(surplus);
            }
        } else if (group.isNamed()) {
            store.forget(group);
        }
    }

    private void unlink(Group group, long position) {
        tellSelectors(cursor -> cursor.unlinking(group, position));
        chains.remove(group, position);
    }

    private void tellSelectors(Consumer<SelectorCursor> news) {
        if (!consumers.selective().isEmpty()) {
            consumers.selective().forEach(news);
        }
    }
}
