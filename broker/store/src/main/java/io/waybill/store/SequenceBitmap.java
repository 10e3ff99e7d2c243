package io.waybill.store;

import com.carrotsearch.hppc.LongLongHashMap;

/** A set of sequences, most of which come in runs. */
public final class SequenceBitmap {

    private final LongLongHashMap words = new LongLongHashMap();

    public void add(long sequence) {
        words.put(sequence / Long.SIZE, words.get(sequence / Long.SIZE) | bit(sequence));
    }

    public boolean contains(long sequence) {
        return (words.get(sequence / Long.SIZE) & bit(sequence)) != 0;
    }

    private static long bit(long sequence) {
        return 1L << (sequence % Long.SIZE);
    }
}
