package io.waybill.core.engine.session;

import io.waybill.core.engine.runtime.SharedHeap;
import java.util.TreeMap;

/**
 * The heap that the waiting sends of all connections take. The largest is not counted, so a message of any size that
 * the broker takes can wait. Each kind has a lower share than the next, so that it leaves room for that.
 */
final class BlockedSendBudget {

    private static final int PART_OF_HEAP = 8;
    private static final int LARGE_BYTES = 256 << 10;

    /** How much may wait behind a connection's blocked sends before it is no longer read. */
    private static final long MAX_PILED_UP_BYTES = 2 << 20;

    private final long limitBytes;
    private final SharedHeap heap;
    private final TreeMap<Integer, Integer> largeBySize = new TreeMap<>();
    private long bytes;

    BlockedSendBudget(long heapBytes, SharedHeap heap) {
        this.limitBytes = heapBytes / PART_OF_HEAP;
        this.heap = heap;
        heap.count(() -> countedWith(0));
    }

    private long quarterBytes() {
        return heap.allow(limitBytes) / 4;
    }

    void add(int size) {
        bytes += size;
        if (size > LARGE_BYTES) {
            largeBySize.merge(size, 1, Integer::sum);
        }
    }

    void remove(int size) {
        bytes -= size;
        if (size > LARGE_BYTES) {
            largeBySize.computeIfPresent(size, (unused, count) -> count == 1 ? null : count - 1);
        }
    }

    /** For one connection. Past a quarter, none is read once a send of it stands behind another. */
    long maxPiledUpBytes() {
        return countedWith(0) <= quarterBytes() ? MAX_PILED_UP_BYTES : 0;
    }

    /** Whether a send that stands behind another may stay on the heap. */
    boolean keepsPiledUp() {
        return countedWith(0) <= 2 * quarterBytes();
    }

    /** For a send that would be first in its line. */
    boolean hasRoomFor(int size) {
        return countedWith(size) <= (size > LARGE_BYTES ? 3 : 4) * quarterBytes();
    }

    private long countedWith(int size) {
        int largest = Math.max(size > LARGE_BYTES ? size : 0, largeBySize.isEmpty() ? 0 : largeBySize.lastKey());
        return bytes + size - largest;
    }
}
