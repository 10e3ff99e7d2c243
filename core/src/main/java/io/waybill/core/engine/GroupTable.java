package io.waybill.core.engine;

import static io.waybill.core.state.Entries.NONE;

import com.carrotsearch.hppc.LongObjectHashMap;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;

/**
 * One backlog's groups and who owns them. After every change, {@link #refresh} puts a group in exactly one place:
 *
 * <pre>
 * waiting  owner                   place
 * yes      none                    ready for anyone
 * yes      may keep it             ready for its owner
 * any      must give it up         nowhere, until nothing of it is unsettled; then it has no owner
 * no       may keep it             its owner's idle groups, once nothing of it is unsettled
 * no       none                    forgotten
 * </pre>
 */
final class GroupTable {

    final ReadyGroups unowned = new ReadyGroups();

    private final Entries entries;
    private final Chains chains;
    private final Roster roster;
    private final LongObjectHashMap<Group> byKey = new LongObjectHashMap<>();

    GroupTable(Entries entries, Roster roster) {
        this.entries = entries;
        this.chains = new Chains(entries);
        this.roster = roster;
    }

    /** An entry starts to wait. */
    void add(long position, long key) {
        Group group = byKey.get(key);
        if (group == null) {
            group = new Group(key);
            byKey.put(key, group);
        }
        chains.insert(group, position);
        if (group.head == position) {
            refresh(group);
        }
    }

    /** A waiting entry leaves without being dispatched. */
    void remove(long position, long key) {
        Group group = byKey.get(key);
        chains.remove(group, position);
        refresh(group);
    }

    /** Hands the group's oldest entry to a subscriber, and says whether that subscriber gains the group with it. */
    boolean take(Group group, Entry head, Subscriber taker) {
        boolean gained = group.isNamed() && (group.owner != taker || group.draining);
        if (group.isNamed()) {
            if (group.owner == null) {
                group.owner = taker;
                taker.groupsOwned++;
            }
            group.draining = head.has(Entry.CLOSES_GROUP);
        }
        group.unsettled++;
        chains.remove(group, group.head);
        refresh(group);
        return gained;
    }

    /** An entry that was out is settled, or waits again. */
    void released(Group group) {
        group.unsettled--;
        refresh(group);
    }

    /** Looks again at a subscriber's groups, after a change to whether it may keep them. */
    void reconsider(Subscriber owner) {
        owner.ready.copy().forEach(this::refresh);
        owner.idle.copy().forEach(this::refresh);
    }

    private void refresh(Group group) {
        Subscriber owner = group.owner;
        if (owner != null) {
            if (group.idle) {
                owner.idle.remove(group);
            }
            group.draining |= group.head != NONE && entries.has(group.head, Entry.RESTARTS_GROUP);
            if (group.unsettled == 0 && (group.draining || !roster.isActive(owner))) {
                owner.groupsOwned--;
                group.owner = null;
                group.draining = false;
            }
        }
        place(group);
    }

    private void place(Group group) {
        Subscriber owner = group.owner;
        if (group.head != NONE && owner == null) {
            unowned.offer(group);
        } else if (group.head != NONE && owner != null && mayContinue(group, owner)) {
            owner.ready.offer(group);
        } else {
            ReadyGroups.withdraw(group);
            if (group.head == NONE && group.unsettled == 0) {
                rest(group);
            }
        }
    }

    /** A group need not drain if it could only come back to the same subscriber, which may be waiting for more. */
    private boolean mayContinue(Group group, Subscriber owner) {
        return roster.isActive(owner) && (!group.draining || roster.isAlone(owner));
    }

    private void rest(Group group) {
        Subscriber owner = group.owner;
        if (owner != null) {
            owner.idle.add(group);
            Group surplus = owner.idle.surplus();
            if (surplus != null) {
                surplus.draining = true;
                refresh(surplus);
            }
        } else if (group.isNamed()) {
            byKey.remove(group.key);
        }
    }
}
