package io.waybill.core.engine.queue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Groups whose next message may go out, as a binary heap with the message that is first in line on top. Changes cost
 * O(log n).
 */
final class ReadyGroups {

    private static final int MIN_TRIMMED = 4096;

    private final ArrayList<Group> heap = new ArrayList<>();

    /** Each group's rank, at its index. Comparing here spares a cache miss for each group that is passed. */
    private long[] ranks = {};

    @Nullable
    Group first() {
        return heap.isEmpty() ? null : heap.get(0);
    }

    int size() {
        return heap.size();
    }

    List<Group> copy() {
        return List.copyOf(heap);
    }

    /** Adds the group, or moves it to where its head now belongs. */
    void offer(Group group) {
        if (group.readyIn != this) {
            withdraw(group);
            group.readyIn = this;
            group.readyIndex = heap.size();
            heap.add(group);
            if (heap.size() > ranks.length) {
                ranks = Arrays.copyOf(ranks, 2 * heap.size());
            }
        }
        sift(group, group.rank, group.readyIndex);
    }

    /** Takes the group out of whichever heap has it. */
    static void withdraw(Group group) {
        ReadyGroups from = group.readyIn;
        if (from != null) {
            group.readyIn = null;
            Group last = from.heap.remove(from.heap.size() - 1);
            if (last != group) {
                from.sift(last, from.ranks[from.heap.size()], group.readyIndex);
            }
            if (from.ranks.length > MIN_TRIMMED && from.heap.size() < from.ranks.length / 8) {
                from.ranks = Arrays.copyOf(from.ranks, from.ranks.length / 4);
                from.heap.trimToSize();
            }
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
