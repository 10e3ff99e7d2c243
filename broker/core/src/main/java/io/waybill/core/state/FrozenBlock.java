package io.waybill.core.state;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One block of a {@link Snapshot}, which any thread may read. An entry's attempts, its time to be retried and its
 * {@link Entry#OUT} flag can be newer than the snapshot. Records set all three outright, so a replay of the log makes
 * them exact. If a crash took those records, the restart sets the flag from what is prepared and transferred.
 */
public final class FrozenBlock {

    public static final int POSITIONS = Block.POSITIONS;

    private final Block block;
    private final int count;
    private final List<UnloadedEntries> unloaded;
    private final List<Page> pages = new ArrayList<>();
    private final long[] live = new long[Block.PAGES];
    private @Nullable UnloadedEntries saved;
    private int users;

    FrozenBlock(Block block) {
        this.block = block;
        this.count = block.count;
        this.unloaded = block.unloaded;
        this.saved = block.saved;

        block.forEachPage(page -> {
            live[pages.size()] = page.live;
            pages.add(page);
        });
    }

    public long firstPosition() {
        return block.firstPosition;
    }

    public int count() {
        return count;
    }

    /** Where a checkpoint has just these entries, or null. */
    public @Nullable UnloadedEntries saved() {
        return saved;
    }

    /** For the store, once the checkpoint that says so is durable. */
    public void savedAs(@Nullable UnloadedEntries place) {
        saved = place;
    }

    /** In order. */
    public void forEach(Snapshot.EntryVisitor visitor) {
        if (unloaded.isEmpty()) {
            forEachLoaded(visitor);
            return;
        }
        Entry[] all = new Entry[POSITIONS];
        Snapshot.EntryVisitor collect = (position, entry) -> all[(int) (position - firstPosition())] = entry;
        unloaded.forEach(some -> some.forEach(collect));
        forEachLoaded(collect);
        for (int i = 0; i < POSITIONS; i++) {
            if (all[i] != null) {
                visitor.visit(firstPosition() + i, all[i]);
            }
        }
    }

    private void forEachLoaded(Snapshot.EntryVisitor visitor) {
        for (int i = 0; i < pages.size(); i++) {
            Page page = pages.get(i);
            page.forEach(live[i], position -> visitor.visit(position, page.read(position)));
        }
    }

    /** Keeps it readable beyond a snapshot. */
    void retain() {
        if (users++ == 0) {
            pages.forEach(Page::retain);
            unloaded.forEach(UnloadedEntries::retain);
        }
    }

    void release(Slab slab) {
        if (--users == 0) {
            pages.forEach(page -> page.release(slab));
            unloaded.forEach(UnloadedEntries::release);
        }
    }

    void thaw() {
        if (!block.changedSinceSnapshot) {
            block.saved = saved;
        }
    }
}
