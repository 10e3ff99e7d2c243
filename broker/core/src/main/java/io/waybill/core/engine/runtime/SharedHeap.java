package io.waybill.core.engine.runtime;

import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.port.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * The one budget above all others. Each of those may take its full part while the rest are small, but together they would
 * be more than the heap. So once they have half of it, each is cut to an eighth, which is enough for modest clients.
 */
public final class SharedHeap {
    private static final int CUT = 8;
    private static final long WARN_EVERY_MS = 600_000;

    private final long limitBytes;
    private final Clock clock;
    private final Warnings warnings;
    private final List<LongSupplier> uses = new ArrayList<>();
    private boolean scarce;
    private long nextWarningMs = Long.MIN_VALUE;

    /** An operator may give non-persistent messages more than their usual quarter. */
    SharedHeap(BrokerLimits limits, Clock clock, Warnings warnings) {
        this.limitBytes = Math.max(
                limits.heapBytes() / 2,
                limits.heapBytes() / 4 + Math.min(limits.memoryBytes(), limits.heapBytes() / 4 * 3));
        this.clock = clock;
        this.warnings = warnings;
    }

    public void count(LongSupplier usedBytes) {
        uses.add(usedBytes);
    }

    /** What a budget of that size may take just now. */
    public long allow(long ownLimit) {
        return scarce ? ownLimit / CUT : ownLimit;
    }

    /** Once in each turn. */
    public void measure() {
        long usedBytes = 0;
        for (int i = 0; i < uses.size(); i++) {
            usedBytes += uses.get(i).getAsLong();
        }
        scarce = usedBytes > limitBytes;
        if (scarce && clock.elapsedMs() >= nextWarningMs) {
            nextWarningMs = clock.elapsedMs() + WARN_EVERY_MS;
            warnings.warn("Queues, messages and clients together take " + (usedBytes >> 20)
                    + " MB of the heap, so each of its budgets is cut to an eighth until they take less. Raise -Xmx");
        }
    }
}
