package io.waybill.core.engine.queue;

import static io.waybill.core.state.Entries.NONE;

import io.waybill.core.state.Entries;

/** Keeps each group's waiting entries in order of arrival. A named group's are linked through the entries themselves. */
final class GroupChains {

    private final Entries entries;

    GroupChains(Entries entries) {
        this.entries = entries;
    }

    /** Puts a new entry at the end, or a returned one back in its place. */
    void insert(Group group, long position) {
        group.waiting++;
        if (!group.isNamed()) {
            positionsOf(group).add(position);
            entries.setPrevious(position, NONE);
            group.head = group.head == NONE ? position : Math.min(group.head, position);
            return;
        }
        long before = position > group.tail ? group.tail : placeAfter(group, position);
        long after = before == NONE ? group.head : before == group.tail ? NONE : entries.next(before);
        join(group, before, position);
        join(group, position, after);
        group.lastInserted = after == NONE ? group.lastInserted : position;
    }

    boolean contains(long position) {
        return entries.previous(position) != Entries.UNLINKED;
    }

    /** The entry that waits behind this one, or {@link Entries#NONE}. */
    long next(Group group, long position) {
        return group.isNamed() ? entries.next(position) : positionsOf(group).firstFrom(position + 1);
    }

    void remove(Group group, long position) {
        if (group.isNamed()) {
            join(group, entries.previous(position), entries.next(position));
        } else {
            group.head = group.head == position ? next(group, position) : group.head;
            positionsOf(group).remove(position);
        }
        entries.setPrevious(position, Entries.UNLINKED);
        group.waiting--;
        if (group.lastInserted == position) {
            group.lastInserted = NONE;
        }
    }

    private long placeAfter(Group group, long position) {
        if (position < group.head) {
            return NONE;
        }
        // One that a selector took from deep in the chain usually finds the entry that followed it still there.
        long followed = entries.next(position);
        if (followed > position
                && followed <= group.tail
                && entries.contains(followed)
                && contains(followed)
                && entries.groupKey(followed) == group.key
                && entries.previous(followed) < position) {
            return entries.previous(followed);
        }
        long before = group.lastInserted != NONE && group.lastInserted < position ? group.lastInserted : group.head;
        for (long at = entries.next(before); at < position; at = entries.next(at)) {
            before = at;
        }
        return before;
    }

    private void join(Group group, long earlier, long later) {
        if (earlier == NONE) {
            group.head = later;
        } else {
            entries.setNext(earlier, later);
        }
        if (later == NONE) {
            group.tail = earlier;
        } else {
            entries.setPrevious(later, earlier);
        }
    }

    private static PositionSet positionsOf(Group group) {
        if (group.positions == null) {
            group.positions = new PositionSet();
        }
        return group.positions;
    }
}
