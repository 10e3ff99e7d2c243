package io.waybill.core.engine.queue;

import com.carrotsearch.hppc.LongObjectHashMap;
import com.carrotsearch.hppc.procedures.ObjectProcedure;
import io.waybill.core.state.Slab;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds one backlog's groups by key. Those in use are on the heap. When the broker has many, one that only waits for a
 * consumer goes to the {@link DormantGroups}, and nothing stays on the heap but a bit for its head.
 */
final class GroupStore {

    private static final int MIN_TRIMMED = 4096;

    /** The ranks of the dormant groups' heads that may go out. */
    final PositionSet readyRanks = new PositionSet();

    /** The ranks of the others. */
    final PositionSet heldBackRanks = new PositionSet();

    private final GroupBudget budget;
    private final DormantGroups dormant;
    private final LongUnaryOperator rank;
    private LongObjectHashMap<Group> onHeap = new LongObjectHashMap<>(0);

    GroupStore(GroupBudget budget, Slab slab, LongUnaryOperator rank) {
        this.budget = budget;
        this.dormant = new DormantGroups(slab);
        this.rank = rank;
    }

    long dormantCount() {
        return dormant.size();
    }

    /** For a look only: a dormant one is a copy. */
    @Nullable
    Group find(long key) {
        Group group = onHeap.get(key);
        return group != null ? group : dormant.find(key);
    }

    /** On the heap, where it is brought or made if need be. */
    Group provide(long key) {
        Group group = find(key);
        if (group != null && !group.dormant) {
            return group;
        }
        if (group == null) {
            group = new Group(key);
        } else {
            dormant.remove(key);
            group.dormant = false;
            long headRank = rank.applyAsLong(group.head);
            if (!readyRanks.remove(headRank)) {
                heldBackRanks.remove(headRank);
            }
        }
        onHeap.put(key, group);
        budget.onHeap += group.isNamed() ? 1 : 0;
        return group;
    }

    void makeDormant(Group group, boolean ready) {
        forget(group);
        group.dormant = true;
        dormant.add(group);
        (ready ? readyRanks : heldBackRanks).add(rank.applyAsLong(group.head));
    }

    /** It is named. */
    void forget(Group group) {
        budget.onHeap -= onHeap.remove(group.key) == null ? 0 : 1;
        if (onHeap.keys.length > MIN_TRIMMED && onHeap.size() < onHeap.keys.length / 16) {
            onHeap = new LongObjectHashMap<>(onHeap);
        }
    }

    /** In no particular order. */
    void forEachOnHeap(Consumer<Group> visitor) {
        onHeap.values().forEach((ObjectProcedure<Group>) visitor::accept);
    }

    void clear() {
        forEachOnHeap(group -> budget.onHeap -= group.isNamed() ? 1 : 0);
        onHeap.release();
        dormant.clear();
        readyRanks.clear();
        heldBackRanks.clear();
    }
}
