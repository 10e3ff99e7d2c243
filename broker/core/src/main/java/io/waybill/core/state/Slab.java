package io.waybill.core.state;

import com.carrotsearch.hppc.IntArrayList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;

/** Hands out pages of memory that the broker maps from a scratch file. A page is known by its number. */
public final class Slab {

    public static final int PAGE_BYTES = Page.ENTRIES * Page.ENTRY_BYTES;

    private static final int PAGES_PER_CHUNK = 256;

    /** About what the objects that lead to the entries take of the heap, or will once all are loaded. */
    long heapBytes;

    IntConsumer loadListener = entries -> {};

    private final IntFunction<ByteBuffer> memory;
    private final List<ByteBuffer> chunks = new ArrayList<>();
    private final IntArrayList free = new IntArrayList();
    private final IntArrayList freedWhileFrozen = new IntArrayList();
    private boolean frozen;

    Slab(IntFunction<ByteBuffer> memory) {
        this.memory = memory;
    }

    /** The listener hears how many entries a block had when it is loaded, which any look at an entry can cause. */
    public void onLoad(IntConsumer listener) {
        loadListener = listener;
    }

    /** It holds whatever its last user left. */
    public int take() {
        if (free.isEmpty()) {
            chunks.add(memory.apply(PAGES_PER_CHUNK * PAGE_BYTES));
            for (int i = 1; i <= PAGES_PER_CHUNK; i++) {
                free.add(chunks.size() * PAGES_PER_CHUNK - i);
            }
        }
        return free.removeLast();
    }

    public ByteBuffer chunkOf(int page) {
        return chunks.get(page / PAGES_PER_CHUNK);
    }

    /** Where it starts in its chunk. */
    public static int offsetOf(int page) {
        return page % PAGES_PER_CHUNK * PAGE_BYTES;
    }

    public void giveBack(int page) {
        (frozen ? freedWhileFrozen : free).add(page);
    }

    public long heapBytes() {
        return heapBytes;
    }

    /** Keeps every page's contents until {@link #thaw}, so that another thread can write a checkpoint from them. */
    void freeze() {
        frozen = true;
    }

    void thaw() {
        frozen = false;
        free.addAll(freedWhileFrozen);
        freedWhileFrozen.clear();
    }
}
