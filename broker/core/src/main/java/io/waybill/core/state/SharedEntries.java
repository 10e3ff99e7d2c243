package io.waybill.core.state;

import com.carrotsearch.hppc.LongArrayList;
import java.util.ArrayList;
import java.util.List;

/** Entries of a transaction or a history that have come to a backlog, and still lie in the pages that they had before. */
final class SharedEntries implements UnloadedEntries {

    final long firstPosition;

    private final Slab slab;
    private final boolean atDurable;
    private final List<Page> pages = new ArrayList<>();
    private final LongArrayList bits = new LongArrayList();
    private Summary summary;

    SharedEntries(Slab slab, long firstPosition, boolean atDurable) {
        this.slab = slab;
        this.firstPosition = firstPosition;
        this.atDurable = atDurable;
        this.summary = new Summary(0, atDurable, Long.MAX_VALUE, Long.MAX_VALUE, 0);
    }

    /** They take the next positions. */
    void add(Page page, long itsBits) {
        page.retain();
        pages.add(page);
        bits.add(itsBits);
        summary = new Summary(
                summary.count() + Long.bitCount(itsBits),
                summary.durable() && (page.notDurable & itsBits) == 0,
                Math.min(summary.earliestExpiryMs(), page.earliestExpiryMs),
                Math.min(summary.lowestRecord(), page.lowestRecord),
                Math.max(summary.highestRecord(), page.highestRecord));
    }

    @Override
    public Summary summary() {
        return summary;
    }

    @Override
    public void forEach(Snapshot.EntryVisitor visitor) {
        long[] position = {firstPosition};
        for (int i = 0; i < pages.size(); i++) {
            Page page = pages.get(i);
            page.forEach(
                    bits.get(i),
                    at -> visitor.visit(position[0]++, page.read(at).arriving(atDurable)));
        }
    }

    @Override
    public void release() {
        pages.forEach(page -> page.release(slab));
    }
}
