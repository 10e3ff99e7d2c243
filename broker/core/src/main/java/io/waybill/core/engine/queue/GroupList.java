package io.waybill.core.engine.queue;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Groups in the order in which they were added. The links are in the groups, so a group is in at most one list. */
final class GroupList {

    private @Nullable Group first;
    private @Nullable Group last;
    private int size;

    @Nullable
    Group first() {
        return first;
    }

    @Nullable
    Group last() {
        return last;
    }

    int size() {
        return size;
    }

    void add(Group group) {
        group.previous = last;
        if (last == null) {
            first = group;
        } else {
            last.next = group;
        }
        last = group;
        size++;
    }

    void remove(Group group) {
        Group previous = group.previous;
        Group next = group.next;
        if (previous == null) {
            first = next;
        } else {
            previous.next = next;
        }
        if (next == null) {
            last = previous;
        } else {
            next.previous = previous;
        }
        group.previous = null;
        group.next = null;
        size--;
    }

    List<Group> copy() {
        List<Group> groups = new ArrayList<>(size);
        for (Group at = first; at != null; at = at.next) {
            groups.add(at);
        }
        return groups;
    }
}
