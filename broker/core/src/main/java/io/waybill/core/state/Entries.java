package io.waybill.core.state;

import com.carrotsearch.hppc.LongObjectHashMap;
import com.carrotsearch.hppc.predicates.LongLongPredicate;
import io.waybill.core.record.Attempts;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One backlog's entries by position, which counts arrivals and is never used twice. An entry costs 72 bytes of the
 * slab and about 3 bytes of heap. Each also has two links, which are the engine's to use and are not hard state.
 */
public final class Entries {

    /** No position. */
    public static final long NONE = -1;

    /** What {@link #previous} is until it is set. */
    public static final long UNLINKED = -2;

    private final Slab slab;
    private final TreeMap<Long, Page> pages = new TreeMap<>();
    /** The same pages. A group's chain jumps between them, which in a deep backlog would cost a search each time. */
    private final LongObjectHashMap<Page> byFirstPosition = new LongObjectHashMap<>(0);

    private @Nullable Page lastUsed;
    private long earliestExpiryMs = Long.MAX_VALUE;

    Entries(Slab slab) {
        this.slab = slab;
    }

    public Entry get(long position) {
        return holding(position).read(position);
    }

    public boolean contains(long position) {
        Page page = pageFor(position);
        return page != null && (page.live & Page.bit(position)) != 0;
    }

    /** The first entry at or after a position, or {@link #NONE}. */
    public long firstFrom(long position) {
        Page page = pageFor(position);
        long ahead = page == null ? 0 : page.live & -Page.bit(position);
        if (ahead != 0) {
            return Page.firstPositionOf(position) + Long.numberOfTrailingZeros(ahead);
        }
        Map.Entry<Long, Page> next = pages.higherEntry(position);
        return next == null ? NONE : next.getKey() + Long.numberOfTrailingZeros(next.getValue().live);
    }

    /** Visits every entry in order. The visitor may remove entries. */
    public void forEach(LongConsumer visitor) {
        for (long at = firstFrom(0); at != NONE; at = firstFrom(at + 1)) {
            visitor.accept(at);
        }
    }

    /** Visits the entries of one message. It looks inside only the pages that can hold it. */
    public void find(long message, LongConsumer visitor) {
        for (Page page : pages.values()) {
            long rest = message < page.lowestMessage || message > page.highestMessage ? 0 : page.live;
            for (; rest != 0; rest &= rest - 1) {
                long position = page.firstPosition + Long.numberOfTrailingZeros(rest);
                if (message(position) == message) {
                    visitor.accept(position);
                }
            }
        }
    }

    /**
     * Visits the entries of the last page that starts below a position, newest first, unless {@code mayHold} turns down
     * the lowest and highest message that the page can have.
     *
     * @return the page's first position, or {@link #NONE} if there is no such page
     */
    public long visitPageBelow(long position, LongLongPredicate mayHold, LongConsumer visitor) {
        Map.Entry<Long, Page> below = pages.lowerEntry(position);
        if (below == null) {
            return NONE;
        }
        Page page = below.getValue();
        long rest = mayHold.apply(page.lowestMessage, page.highestMessage) ? page.live : 0;
        for (; rest != 0; rest &= ~Long.highestOneBit(rest)) {
            visitor.accept(page.firstPosition + Long.SIZE - 1 - Long.numberOfLeadingZeros(rest));
        }
        return page.firstPosition;
    }

    public long message(long position) {
        return field(position, Page.MESSAGE);
    }

    public long groupKey(long position) {
        return field(position, Page.GROUP_KEY);
    }

    public boolean has(long position, int flag) {
        return (holding(position).bytes.get(Page.offset(position, Page.FLAGS)) & flag) != 0;
    }

    public int priority(long position) {
        return holding(position).bytes.get(Page.offset(position, Page.PRIORITY));
    }

    public int correlationKey(long position) {
        return holding(position).bytes.getInt(Page.offset(position, Page.CORRELATION_KEY));
    }

    public Attempts attempts(long position) {
        return holding(position).attempts(position);
    }

    public long next(long position) {
        return field(position, Page.NEXT);
    }

    public long previous(long position) {
        return field(position, Page.PREVIOUS);
    }

    public void setNext(long position, long next) {
        holding(position).bytes.putLong(Page.offset(position, Page.NEXT), next);
    }

    public void setPrevious(long position, long previous) {
        holding(position).bytes.putLong(Page.offset(position, Page.PREVIOUS), previous);
    }

    /**
     * Visits the entries whose time has come, oldest first, skipping pages that have none.
     *
     * @return how many it visited; once that reaches {@code limit} it stops at the end of the page
     */
    public int visitExpired(long nowMs, int limit, LongConsumer visitor) {
        if (earliestExpiryMs > nowMs) {
            return 0;
        }
        int visited = 0;
        long earliest = Long.MAX_VALUE;
        for (Map.Entry<Long, Page> at = pages.firstEntry(); at != null; at = pages.higherEntry(at.getKey())) {
            Page page = at.getValue();
            if (page.earliestExpiryMs <= nowMs) {
                if (visited >= limit) {
                    return visited;
                }
                visited += visitExpired(page, nowMs, visitor);
            }
            earliest = Math.min(earliest, page.earliestExpiryMs);
        }
        earliestExpiryMs = earliest;
        return visited;
    }

    /** An entry that is out counts as not expired yet: only its consumer can say whether it was seen in time. */
    private int visitExpired(Page page, long nowMs, LongConsumer visitor) {
        int visited = 0;
        page.earliestExpiryMs = Long.MAX_VALUE;
        for (long rest = page.live; rest != 0; rest &= rest - 1) {
            long position = page.firstPosition + Long.numberOfTrailingZeros(rest);
            long expiresAtMs = field(position, Page.EXPIRES_AT);
            if (expiresAtMs != 0 && expiresAtMs <= nowMs && !has(position, Entry.OUT)) {
                visited++;
                visitor.accept(position);
            } else if (expiresAtMs != 0) {
                page.earliestExpiryMs = Math.min(page.earliestExpiryMs, expiresAtMs);
            }
        }
        return visited;
    }

    /** No entry's time comes before this. */
    public long earliestExpiryMs() {
        return earliestExpiryMs;
    }

    /** The entries whose time came first, of those whose time has come, in that order. Every entry must have one. */
    public long[] due(long nowMs, int limit) {
        record Due(long timeMs, long position) {}
        TreeSet<Due> first = new TreeSet<>(Comparator.comparingLong(Due::timeMs).thenComparingLong(Due::position));
        earliestExpiryMs = Long.MAX_VALUE;
        for (Page page : pages.values()) {
            if (page.earliestExpiryMs
                    <= (first.size() < limit ? nowMs : first.last().timeMs() - 1)) {
                page.earliestExpiryMs = Long.MAX_VALUE;
                for (long rest = page.live; rest != 0; rest &= rest - 1) {
                    long position = page.firstPosition + Long.numberOfTrailingZeros(rest);
                    long timeMs = field(position, Page.EXPIRES_AT);
                    page.earliestExpiryMs = Math.min(page.earliestExpiryMs, timeMs);
                    if (timeMs <= nowMs && first.add(new Due(timeMs, position)) && first.size() > limit) {
                        first.pollLast();
                    }
                }
            }
            earliestExpiryMs = Math.min(earliestExpiryMs, page.earliestExpiryMs);
        }
        return first.stream().mapToLong(Due::position).toArray();
    }

    void put(long position, Entry entry) {
        Page page = pageFor(position);
        if (page == null) {
            page = new Page(Page.firstPositionOf(position), slab.take());
            pages.put(page.firstPosition, page);
            byFirstPosition.put(page.firstPosition, page);
            lastUsed = page;
        }
        page.write(position, entry);
        earliestExpiryMs = Math.min(earliestExpiryMs, page.earliestExpiryMs);
    }

    void remove(long position) {
        Page page = holding(position);
        page.live &= ~Page.bit(position);
        if (page.live == 0) {
            pages.remove(page.firstPosition);
            byFirstPosition.remove(page.firstPosition);
            slab.giveBack(page.bytes);
            lastUsed = null;
        }
    }

    void setAttempts(long position, Attempts attempts) {
        holding(position).setAttempts(position, attempts);
    }

    void setFlag(long position, int flag, boolean on) {
        Page page = holding(position);
        int at = Page.offset(position, Page.FLAGS);
        int flags = page.bytes.get(at);
        page.bytes.put(at, (byte) (on ? flags | flag : flags & ~flag));
    }

    /** The entries of this moment, which stay readable from any thread while the slab is frozen. */
    Snapshot.EntrySource freeze() {
        Page[] frozen = pages.values().toArray(Page[]::new);
        long[] live = new long[frozen.length];
        for (int i = 0; i < frozen.length; i++) {
            live[i] = frozen[i].live;
        }
        return visitor -> {
            for (int i = 0; i < frozen.length; i++) {
                for (long rest = live[i]; rest != 0; rest &= rest - 1) {
                    long position = frozen[i].firstPosition + Long.numberOfTrailingZeros(rest);
                    visitor.visit(position, frozen[i].read(position));
                }
            }
        };
    }

    private long field(long position, int field) {
        return holding(position).bytes.getLong(Page.offset(position, field));
    }

    private Page holding(long position) {
        Page page = pageFor(position);
        if (page == null || (page.live & Page.bit(position)) == 0) {
            throw new IllegalStateException("no entry at position " + position);
        }
        return page;
    }

    private @Nullable Page pageFor(long position) {
        long first = Page.firstPositionOf(position);
        Page page = lastUsed;
        if (page == null || page.firstPosition != first) {
            page = byFirstPosition.get(first);
            lastUsed = page;
        }
        return page;
    }
}
