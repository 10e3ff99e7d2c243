package io.waybill.store;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Which block of a segment holds a sequence, at 16 bytes of heap for each 16 KB. One thread adds while another asks.
 */
final class SegmentIndex {

    private static final int BLOCK_BYTES = 16 << 10;

    /** A run of whole frames, which holds no sequence from {@code untilSequence} on. */
    record Block(long offset, int length, long untilSequence) {}

    /** It was built around damage, and would not find those records if they became readable. */
    volatile boolean hasHoles;

    private long[] sequences = new long[16];
    private long[] offsets = new long[16];
    private int blocks;
    private long end;
    private long lastSequence;

    /** A large record is a block of its own, so that reading its neighbours does not read it. */
    synchronized void add(long sequence, long offset, int length) {
        if (blocks == 0 || offset + length - offsets[blocks - 1] > BLOCK_BYTES) {
            if (blocks == sequences.length) {
                sequences = Arrays.copyOf(sequences, 2 * blocks);
                offsets = Arrays.copyOf(offsets, 2 * blocks);
            }
            sequences[blocks] = sequence;
            offsets[blocks++] = offset;
        }
        end = offset + length;
        lastSequence = sequence;
    }

    /** 0 while it has none. */
    synchronized long firstSequence() {
        return sequences[0];
    }

    synchronized @Nullable Block find(long sequence) {
        int found = Arrays.binarySearch(sequences, 0, blocks, sequence);
        int block = found >= 0 ? found : -found - 2;
        if (block < 0 || sequence > lastSequence) {
            return null;
        }
        boolean last = block == blocks - 1;
        return new Block(
                offsets[block],
                (int) ((last ? end : offsets[block + 1]) - offsets[block]),
                last ? lastSequence + 1 : sequences[block + 1]);
    }
}
