package io.waybill.core.state;

import java.util.Arrays;

/**
 * The sequence numbers seen from one producer, as sorted runs. A producer without gaps costs one run, however long it
 * lives. Past {@link #MAX_RUNS} the lowest run is forgotten, which can let a duplicate in but never loses a message.
 */
final class SequenceSet {

    static final int MAX_RUNS = 1024;

    /** The first and last number of each run. */
    private long[] bounds;

    private int length;

    SequenceSet() {
        this.bounds = new long[2];
    }

    SequenceSet(long[] bounds) {
        this.bounds = Arrays.copyOf(bounds, Math.max(2, bounds.length));
        this.length = bounds.length;
    }

    boolean contains(long sequence) {
        if (length == 0 || sequence > bounds[length - 1]) {
            return false;
        }
        int found = Arrays.binarySearch(bounds, 0, length, sequence);
        return found >= 0 || (-found - 1) % 2 == 1;
    }

    void add(long sequence) {
        if (contains(sequence)) {
            return;
        }
        int at = length == 0 || sequence > bounds[length - 1]
                ? length
                : -Arrays.binarySearch(bounds, 0, length, sequence) - 1;
        boolean joinsBelow = at > 0 && bounds[at - 1] == sequence - 1;
        boolean joinsAbove = at < length && bounds[at] == sequence + 1;
        if (joinsBelow && joinsAbove) {
            removePair(at - 1);
        } else if (joinsBelow) {
            bounds[at - 1] = sequence;
        } else if (joinsAbove) {
            bounds[at] = sequence;
        } else {
            insertRun(at, sequence);
        }
    }

    int runs() {
        return length / 2;
    }

    long[] bounds() {
        return Arrays.copyOf(bounds, length);
    }

    private void insertRun(int at, long sequence) {
        if (length == bounds.length) {
            bounds = Arrays.copyOf(bounds, 2 * length);
        }
        System.arraycopy(bounds, at, bounds, at + 2, length - at);
        bounds[at] = sequence;
        bounds[at + 1] = sequence;
        length += 2;
        if (length > 2 * MAX_RUNS) {
            removePair(0);
        }
    }

    private void removePair(int at) {
        System.arraycopy(bounds, at + 2, bounds, at, length - at - 2);
        length -= 2;
        if (4 * length < bounds.length) {
            bounds = Arrays.copyOf(bounds, 2 * length);
        }
    }
}
