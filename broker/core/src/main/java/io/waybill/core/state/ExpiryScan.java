package io.waybill.core.state;

import java.util.Comparator;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** Finds the entries of one backlog whose time has come. It looks inside only the blocks and pages that can have one. */
public final class ExpiryScan {

    private record Due(long timeMs, long position) {}

    private final NavigableMap<Long, Block> blocks;
    private long earliestMs = Long.MAX_VALUE;

    /** The earliest of the blocks that the scan under way has passed. */
    private long earliestPassedMs = Long.MAX_VALUE;

    ExpiryScan(NavigableMap<Long, Block> blocks) {
        this.blocks = blocks;
    }

    /** No entry's time comes before this. */
    public long earliestMs() {
        return earliestMs;
    }

    void note(Block block) {
        earliestMs = Math.min(earliestMs, block.earliestExpiryMs);
        earliestPassedMs = Math.min(earliestPassedMs, block.earliestExpiryMs);
    }

    /**
     * Visits the expired entries of the first page, from a position on, that may have any. The visitor removes them.
     *
     * @param from 0 to begin a scan
     * @return where the scan goes on, or {@link Entries#NONE} at its end
     */
    public long visitExpired(long from, long nowMs, LongConsumer visitor) {
        earliestPassedMs = from == 0 ? Long.MAX_VALUE : earliestPassedMs;
        for (Block block : blocks.tailMap(Block.firstPositionOf(from), true).values()) {
            if (block.earliestExpiryMs <= nowMs) {
                for (Page page : block.loaded().pages) {
                    if (page != null && page.firstPosition >= from && page.earliestExpiryMs <= nowMs) {
                        visitExpired(page, nowMs, visitor);
                        refresh(block);
                        earliestPassedMs = page.firstPosition + Page.ENTRIES == block.firstPosition + Block.POSITIONS
                                ? Math.min(earliestPassedMs, block.earliestExpiryMs)
                                : earliestPassedMs;
                        return page.firstPosition + Page.ENTRIES;
                    }
                }
                refresh(block);
            }
            earliestPassedMs = Math.min(earliestPassedMs, block.earliestExpiryMs);
        }
        earliestMs = earliestPassedMs;
        return Entries.NONE;
    }

    /** An entry that is out counts as not expired yet: only its consumer can say whether it was seen in time. */
    private static void visitExpired(Page page, long nowMs, LongConsumer visitor) {
        page.earliestExpiryMs = Long.MAX_VALUE;
        page.forEach(page.live, position -> {
            long expiresAtMs = page.get(position, Page.EXPIRES_AT);
            if (expiresAtMs != 0 && expiresAtMs <= nowMs && (page.out & Page.bit(position)) == 0) {
                visitor.accept(position);
            } else {
                page.noteExpiry(expiresAtMs);
            }
        });
    }

    /** Those whose time came first, in that order, but for any that is held back. Every entry must have a time. */
    public long[] due(long nowMs, int limit) {
        TreeSet<Due> first = new TreeSet<>(Comparator.comparingLong(Due::timeMs).thenComparingLong(Due::position));
        LongSupplier latestMs =
                () -> first.size() < limit ? nowMs : first.last().timeMs() - 1;
        earliestMs = Long.MAX_VALUE;
        for (Block block : blocks.values()) {
            if (block.earliestExpiryMs <= latestMs.getAsLong()) {
                block.loaded().forEachPage(page -> {
                    if (page.earliestExpiryMs <= latestMs.getAsLong()) {
                        collect(page, nowMs, first, limit);
                    }
                });
                refresh(block);
            }
            note(block);
        }
        return first.stream().mapToLong(Due::position).toArray();
    }

    private static void collect(Page page, long nowMs, NavigableSet<Due> first, int limit) {
        page.earliestExpiryMs = Long.MAX_VALUE;
        page.forEach(page.live, position -> {
            long timeMs = page.get(position, Page.EXPIRES_AT);
            if (page.get(position, Page.NOT_BEFORE) == 0) {
                page.earliestExpiryMs = Math.min(page.earliestExpiryMs, timeMs);
                if (timeMs <= nowMs && first.add(new Due(timeMs, position)) && first.size() > limit) {
                    first.pollLast();
                }
            }
        });
    }

    private static void refresh(Block loaded) {
        loaded.earliestExpiryMs = Long.MAX_VALUE;
        loaded.forEachPage(page -> loaded.earliestExpiryMs = Math.min(loaded.earliestExpiryMs, page.earliestExpiryMs));
    }
}
