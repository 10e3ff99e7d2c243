package io.waybill.core.state;

import java.util.ArrayList;
import java.util.List;

/** Entries of a transaction or a history that have come to a backlog, and still lie where they did before. */
final class SharedEntries implements UnloadedEntries {

    /** So many of a block's entries, after skipping some. */
    private record Slice(FrozenBlock block, int skipped, int count) {}

    final long firstPosition;

    private final Slab slab;
    private final boolean atDurable;
    private final List<Slice> slices = new ArrayList<>(2);
    private Summary summary;

    SharedEntries(Slab slab, long firstPosition, boolean atDurable, boolean allDurable) {
        this.slab = slab;
        this.firstPosition = firstPosition;
        this.atDurable = atDurable;
        this.summary = new Summary(0, atDurable && allDurable, Long.MAX_VALUE, Long.MAX_VALUE, 0);
    }

    /** They take the next positions. */
    void add(Block block, int skipped, int count) {
        FrozenBlock frozen = block.shared();
        frozen.retain();
        slices.add(new Slice(frozen, skipped, count));
        summary = new Summary(
                summary.count() + count,
                summary.durable(),
                Math.min(summary.earliestExpiryMs(), block.earliestExpiryMs),
                Math.min(summary.lowestRecord(), block.lowestRecord),
                Math.max(summary.highestRecord(), block.highestRecord));
    }

    @Override
    public Summary summary() {
        return summary;
    }

    @Override
    public void forEach(Snapshot.EntryVisitor visitor) {
        long[] position = {firstPosition};
        for (Slice slice : slices) {
            int[] index = {-slice.skipped()};
            slice.block().forEach((formerPosition, entry) -> {
                if (index[0] >= 0 && index[0] < slice.count()) {
                    visitor.visit(position[0]++, entry.arriving(atDurable));
                }
                index[0]++;
            });
        }
    }

    @Override
    public void retain() {
        slices.forEach(slice -> slice.block().retain());
    }

    @Override
    public void release() {
        slices.forEach(slice -> slice.block().release(slab));
    }
}
