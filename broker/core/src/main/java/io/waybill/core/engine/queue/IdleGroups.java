package io.waybill.core.engine.queue;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The groups that a subscriber owns and that have no messages, longest idle first. These are the only pins that are
 * ever forgotten, and forgetting one cannot break an order.
 */
final class IdleGroups {

    static final int MAX_IN_BROKER = 250_000;
    /** What each subscriber may keep however many the others have. */
    private static final int ALWAYS_KEPT = 1024;

    /** The count over all subscribers. */
    static final class Total {
        private int count;
    }

    private final Total total;
    private @Nullable Group oldest;
    private @Nullable Group newest;
    private int size;

    IdleGroups(Total total) {
        this.total = total;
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
        total.count++;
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
        total.count--;
    }

    /** The group to forget, if there are too many. */
    @Nullable
    Group surplus() {
        return total.count > MAX_IN_BROKER && size > ALWAYS_KEPT ? oldest : null;
    }

    List<Group> copy() {
        List<Group> groups = new ArrayList<>(size);
        for (Group at = oldest; at != null; at = at.newerIdle) {
            groups.add(at);
        }
        return groups;
    }
}
