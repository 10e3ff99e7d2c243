package io.waybill.core.engine.queue;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The groups that a subscriber owns and that have no messages, longest idle first. These are the only pins that are
 * ever forgotten, and forgetting one cannot break an order.
 */
final class IdleGroups {

    private final GroupBudget budget;
    private @Nullable Group oldest;
    private @Nullable Group newest;
    private int size;

    IdleGroups(GroupBudget budget) {
        this.budget = budget;
    }

    void add(Group group) {
        group.idle = true;
        group.olderIdle = newest;
        if (newest == null) {
            oldest = group;
        } else {
            newest.newerIdle = group;
        }
        newest = group;
        size++;
        budget.idle++;
    }

    void remove(Group group) {
        Group older = group.olderIdle;
        Group newer = group.newerIdle;
        if (older == null) {
            oldest = newer;
        } else {
            older.newerIdle = newer;
        }
        if (newer == null) {
            newest = older;
        } else {
            newer.olderIdle = older;
        }
        group.idle = false;
        group.olderIdle = null;
        group.newerIdle = null;
        size--;
        budget.idle--;
    }

    /** The group to forget, if there are too many. */
    @Nullable
    Group surplus() {
        return budget.keepsIdle(size) ? null : oldest;
    }

    List<Group> copy() {
        List<Group> groups = new ArrayList<>(size);
        for (Group at = oldest; at != null; at = at.newerIdle) {
            groups.add(at);
        }
        return groups;
    }
}
