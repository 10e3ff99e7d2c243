package io.waybill.core.engine.queue;

import io.waybill.core.state.Entries;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A set of positions, or of ranks, in order. It takes a bit for each where they lie close together. */
public final class PositionSet {

    private static final int WORDS = 16;
    private static final int SPAN = WORDS * Long.SIZE;

    private static final class Chunk {
        final long first;
        final long[] words = new long[WORDS];
        int count;

        Chunk(long first) {
            this.first = first;
        }

        long firstFrom(long from) {
            for (int i = (int) (from - first) / Long.SIZE; i < WORDS; i++) {
                long start = first + (long) i * Long.SIZE;
                long ahead = start < from ? words[i] & -(1L << from) : words[i];
                if (ahead != 0) {
                    return start + Long.numberOfTrailingZeros(ahead);
                }
            }
            return Entries.NONE;
        }
    }

    private final TreeMap<Long, Chunk> chunks = new TreeMap<>();

    /** It stays while it is empty, since a short queue would otherwise make one for each message. */
    private @Nullable Chunk lastAddedTo;

    private @Nullable Chunk lastFound;
    private long size;

    public long size() {
        return size;
    }

    public boolean contains(long position) {
        Chunk chunk = size == 0 ? null : chunkOf(position);
        return chunk != null && (chunk.words[word(position)] & (1L << position)) != 0;
    }

    /** The first at or after this one, or {@link Entries#NONE}. */
    public long firstFrom(long position) {
        Chunk chunk = size == 0 ? null : chunkOf(position);
        long found = chunk == null ? Entries.NONE : chunk.firstFrom(position);
        for (long after = position; found == Entries.NONE && size > 0; ) {
            Map.Entry<Long, Chunk> next = chunks.higherEntry(after);
            if (next == null) {
                break;
            }
            after = next.getKey();
            found = next.getValue().firstFrom(after);
        }
        return found;
    }

    /** It must not be there yet. */
    void add(long position) {
        Chunk chunk = chunkOf(position);
        if (chunk == null) {
            chunk = new Chunk(position & -SPAN);
            chunks.put(chunk.first, chunk);
        }
        Chunk before = lastAddedTo;
        lastAddedTo = chunk;
        chunk.words[word(position)] |= 1L << position;
        chunk.count++;
        size++;
        if (before != null) {
            dropIfEmpty(before);
        }
    }

    /** Returns whether it was there. */
    boolean remove(long position) {
        if (!contains(position)) {
            return false;
        }
        Chunk chunk = Objects.requireNonNull(chunkOf(position));
        chunk.words[word(position)] &= ~(1L << position);
        chunk.count--;
        size--;
        dropIfEmpty(chunk);
        return true;
    }

    void clear() {
        chunks.clear();
        lastAddedTo = null;
        lastFound = null;
        size = 0;
    }

    private void dropIfEmpty(Chunk chunk) {
        if (chunk.count == 0 && chunk != lastAddedTo) {
            chunks.remove(chunk.first);
            lastFound = null;
        }
    }

    private @Nullable Chunk chunkOf(long position) {
        long first = position & -SPAN;
        if (lastAddedTo != null && lastAddedTo.first == first) {
            return lastAddedTo;
        }
        if (lastFound == null || lastFound.first != first) {
            lastFound = chunks.get(first);
        }
        return lastFound;
    }

    private static int word(long position) {
        return (int) (position & (SPAN - 1)) / Long.SIZE;
    }
}
