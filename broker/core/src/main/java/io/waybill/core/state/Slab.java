package io.waybill.core.state;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** Hands out the pages that hold entries, from memory that the broker maps from a scratch file. */
final class Slab {

    static final int PAGE_BYTES = Page.ENTRIES * Page.ENTRY_BYTES;
    private static final int PAGES_PER_CHUNK = 256;

    private final IntFunction<ByteBuffer> memory;
    private final ArrayDeque<ByteBuffer> free = new ArrayDeque<>();
    private final List<ByteBuffer> freedWhileFrozen = new ArrayList<>();
    private boolean frozen;

    Slab(IntFunction<ByteBuffer> memory) {
        this.memory = memory;
    }

    ByteBuffer take() {
        if (free.isEmpty()) {
            ByteBuffer chunk = memory.apply(PAGES_PER_CHUNK * PAGE_BYTES);
            for (int i = 0; i < PAGES_PER_CHUNK; i++) {
                free.addLast(chunk.slice(i * PAGE_BYTES, PAGE_BYTES));
            }
        }
        return free.removeFirst();
    }

    void giveBack(ByteBuffer page) {
        if (frozen) {
            freedWhileFrozen.add(page);
        } else {
            free.addFirst(page);
        }
    }

    /** Keeps every page's contents until {@link #thaw}, so that another thread can write a checkpoint from them. */
    void freeze() {
        frozen = true;
    }

    void thaw() {
        frozen = false;
        freedWhileFrozen.forEach(free::addFirst);
        freedWhileFrozen.clear();
    }
}
