package io.waybill.trace.history;

import com.carrotsearch.hppc.LongArrayList;
import io.waybill.store.format.BinaryReader;
import java.io.IOException;
import java.util.Arrays;

/** Which frames of a file hold what. An entry is a {@link IndexKeys key} with a frame's offset in its low bits. */
sealed interface HistoryIndex {

    /** Adds the offset of each entry for these keys, which are sorted. */
    void lookUp(long[] keys, HistoryFrameReader file, LongArrayList offsets) throws IOException;

    private static void match(long entry, long[] keys, LongArrayList offsets) {
        if (Arrays.binarySearch(keys, entry & ~IndexKeys.OFFSET_MASK) >= 0) {
            offsets.add(entry & IndexKeys.OFFSET_MASK);
        }
    }

    /** That of the file being written, whose writer only ever adds beyond {@code count}. */
    record InMemory(long[] entries, int count) implements HistoryIndex {

        @Override
        public void lookUp(long[] keys, HistoryFrameReader file, LongArrayList offsets) {
            for (int i = 0; i < count; i++) {
                match(entries[i], keys, offsets);
            }
        }
    }

    /** Sorted pages, found through a frame that lists the first entry and the offset of each. */
    record OnDisk(long summaryOffset) implements HistoryIndex {

        @Override
        public void lookUp(long[] keys, HistoryFrameReader file, LongArrayList offsets) throws IOException {
            BinaryReader summary = file.frameAt(summaryOffset, HistoryFormat.SUMMARY);
            long[] firstEntries = summary.numbers();
            long[] pageOffsets = summary.numbers();
            BinaryReader.require(
                    firstEntries.length == pageOffsets.length, "its summary does not place each page of its index");
            int key = 0;
            for (int page = 0; page < firstEntries.length; page++) {
                while (key < keys.length && (keys[key] | IndexKeys.OFFSET_MASK) < firstEntries[page]) {
                    key++;
                }
                if (key < keys.length && (page + 1 == firstEntries.length || keys[key] < firstEntries[page + 1])) {
                    for (long entry : file.frameAt(pageOffsets[page], HistoryFormat.INDEX_PAGE)
                            .numbers()) {
                        match(entry, keys, offsets);
                    }
                }
            }
        }
    }
}
