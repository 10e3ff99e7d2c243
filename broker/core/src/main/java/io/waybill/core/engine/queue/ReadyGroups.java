package io.waybill.core.engine.queue;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Groups whose next message may go out, as a binary heap with the message that is first in line on top. Changes cost O(log n). */
final class ReadyGroups {

    private final List<Group> heap = new ArrayList<>();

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
        }
        sift(group, group.readyIndex);
    }

    /** Takes the group out of whichever heap has it. */
    static void withdraw(Group group) {
        ReadyGroups from = group.readyIn;
        if (from != null) {
            group.readyIn = null;
            Group last = from.heap.remove(from.heap.size() - 1);
            if (last != group) {
                from.sift(last, group.readyIndex);
            }
        }
    }

    private void sift(Group group, int from) {
        int at = from;
        while (at > 0 && heap.get((at - 1) / 2).rank > group.rank) {
            place(heap.get((at - 1) / 2), at);
            at = (at - 1) / 2;
        }
        for (int child = 2 * at + 1; child < heap.size(); child = 2 * at + 1) {
            if (child + 1 < heap.size() && heap.get(child + 1).rank < heap.get(child).rank) {
                child++;
            }
            if (heap.get(child).rank >= group.rank) {
                break;
            }
            place(heap.get(child), at);
            at = child;
        }
        place(group, at);
    }

    private void place(Group group, int at) {
        heap.set(at, group);
        group.readyIndex = at;
    }
}
