package io.waybill.core.engine.queue;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The groups that a subscriber owns and that have no messages, longest idle first. These are the only pins that are
 * ever forgotten, and forgetting one cannot break an order.
 */
final class IdleGroups {

    private final GroupBudget budget;
    private final GroupList groups = new GroupList();

    IdleGroups(GroupBudget budget) {
        this.budget = budget;
    }

    void add(Group group) {
        group.idle = true;
        groups.add(group);
        budget.idle++;
    }

    void remove(Group group) {
        group.idle = false;
        groups.remove(group);
        budget.idle--;
    }

    /** The group to forget, if there are too many. */
    @Nullable
    Group surplus() {
        return budget.keepsIdle(groups.size()) ? null : groups.first();
    }

    List<Group> copy() {
        return groups.copy();
    }
}
