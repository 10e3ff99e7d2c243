package io.waybill.core.engine.queue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Groups whose next message may go out, by that message's rank. Most become ready in that order, and join a list in
 * O(1). The others go to a binary heap, in O(log n).
 */
final class ReadyGroups {

    private static final int MIN_TRIMMED = 4096;
    private static final int NOT_IN_HEAP = -1;

    private final GroupList inOrder = new GroupList();
    private final ArrayList<Group> heap = new ArrayList<>();

    /** Each group's rank, at its index. Comparing here spares a cache miss for each group that is passed. */
    private long[] ranks = {};

    @Nullable
    Group first() {
        Group listed = inOrder.first();
        return heap.isEmpty() || (listed != null && listed.rank < ranks[0]) ? listed : heap.get(0);
    }

    int size() {
        return inOrder.size() + heap.size();
    }

    List<Group> copy() {
        List<Group> all = inOrder.copy();
        all.addAll(heap);
        return all;
    }

    /** Adds the group, or moves it to where its head now belongs. */
    void offer(Group group, long rank) {
        if (group.readyIn == this && group.rank == rank) {
            return;
        }
        withdraw(group);
        group.readyIn = this;
        group.rank = rank;
        Group last = inOrder.last();
        if (last == null || last.rank < rank) {
            group.readyIndex = NOT_IN_HEAP;
            inOrder.add(group);
            return;
        }
        heap.add(group);
        if (heap.size() > ranks.length) {
            ranks = Arrays.copyOf(ranks, 2 * heap.size());
        }
        sift(group, rank, heap.size() - 1);
    }

    /** Takes the group out of wherever it is ready. */
    static void withdraw(Group group) {
        ReadyGroups from = group.readyIn;
        if (from == null) {
            return;
        }
        group.readyIn = null;
        if (group.readyIndex == NOT_IN_HEAP) {
            from.inOrder.remove(group);
        } else {
            from.removeFromHeap(group);
        }
    }

    private void removeFromHeap(Group group) {
        Group last = heap.remove(heap.size() - 1);
        if (last != group) {
            sift(last, ranks[heap.size()], group.readyIndex);
        }
        if (ranks.length > MIN_TRIMMED && heap.size() < ranks.length / 8) {
            ranks = Arrays.copyOf(ranks, ranks.length / 4);
            heap.trimToSize();
        }
    }

    private void sift(Group group, long rank, int from) {
        int at = from;
        while (at > 0 && ranks[(at - 1) / 2] > rank) {
            at = move((at - 1) / 2, at);
        }
        int size = heap.size();
        for (int child = 2 * at + 1; child < size; child = 2 * at + 1) {
            if (child + 1 < size && ranks[child + 1] < ranks[child]) {
                child++;
            }
            if (ranks[child] >= rank) {
                break;
            }
            at = move(child, at);
        }
        place(group, rank, at);
    }

    /** Returns the index that is now free. */
    private int move(int from, int to) {
        place(heap.get(from), ranks[from], to);
        return from;
    }

    private void place(Group group, long rank, int at) {
        heap.set(at, group);
        ranks[at] = rank;
        group.readyIndex = at;
    }
}
