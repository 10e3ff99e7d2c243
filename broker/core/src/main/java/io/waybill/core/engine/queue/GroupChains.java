package io.waybill.core.engine.queue;

import static io.waybill.core.state.Entries.NONE;

import io.waybill.core.state.Entries;

/** Links each group's waiting entries in order of arrival, through the entries themselves, so no heap is needed. */
final class GroupChains {

    private final Entries entries;
    /** Entries come back in ascending runs, so the search for a place goes on from the last one found. */
    private long lastInserted = NONE;

    private long lastKey;

    GroupChains(Entries entries) {
        this.entries = entries;
    }

    /** Puts a new entry at the end, or a returned one back in its place. */
    void insert(Group group, long position) {
        long before = position > group.tail ? group.tail : placeAfter(group, position);
        long after = before == NONE ? group.head : before == group.tail ? NONE : entries.next(before);
        join(group, before, position);
        join(group, position, after);
        lastInserted = position;
        lastKey = group.key;
        group.waiting++;
    }

    boolean contains(long position) {
        return entries.previous(position) != Entries.UNLINKED;
    }

    void remove(Group group, long position) {
        join(group, entries.previous(position), entries.next(position));
        entries.setPrevious(position, Entries.UNLINKED);
        group.waiting--;
        if (lastInserted == position) {
            lastInserted = NONE;
        }
    }

    private long placeAfter(Group group, long position) {
        boolean resume = lastInserted != NONE && lastInserted < position && lastKey == group.key;
        long before = resume ? lastInserted : NONE;
        for (long at = resume ? entries.next(before) : group.head; at < position; at = entries.next(at)) {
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
}
