package io.waybill.core.engine.runtime;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * A part of the heap that many share. Once it is spent, only those below an equal share get more, so that a few who hold
 * much do not stop the rest. One who holds nothing can always have one thing.
 */
public final class HeapBudget {

    private final long limitBytes;
    private final SharedHeap heap;
    private final Set<Runnable> waiting = new LinkedHashSet<>();
    private long usedBytes;
    private int holders;

    HeapBudget(long limitBytes, SharedHeap heap) {
        this.limitBytes = limitBytes;
        this.heap = heap;
        heap.count(() -> usedBytes);
    }

    /** {@code wake} runs when one who was turned down might no longer be. */
    public Share newShare(Runnable wake) {
        return new Share(wake);
    }

    public void endPeriod() {
        waiting.forEach(Runnable::run);
        waiting.clear();
    }

    public final class Share {
        private final Runnable wake;
        private long bytes;

        private Share(Runnable wake) {
            this.wake = wake;
        }

        public boolean mayGrow() {
            long allowed = heap.allow(limitBytes);
            boolean may =
                    usedBytes < allowed || bytes == 0 || (usedBytes / 2 < limitBytes && bytes < allowed / holders);
            if (!may) {
                waiting.add(wake);
            }
            return may;
        }

        /** Negative to give back. */
        public void add(long more) {
            holders += (bytes + more > 0 ? 1 : 0) - (bytes > 0 ? 1 : 0);
            bytes += more;
            usedBytes += more;
        }

        public void clear() {
            add(-bytes);
        }
    }
}
