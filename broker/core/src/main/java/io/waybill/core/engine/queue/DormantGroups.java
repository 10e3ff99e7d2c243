package io.waybill.core.engine.queue;

import com.carrotsearch.hppc.BitMixer;
import io.waybill.core.state.Slab;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The groups of one backlog that have waiting entries and nothing else, off the heap. It is a hash table whose buckets
 * are pages of the slab, each for a range of hashes. A full bucket splits by itself, so growing never takes long.
 */
final class DormantGroups {

    private static final int SLOT_BYTES = 4 * Long.BYTES;
    private static final int SLOTS = Slab.PAGE_BYTES / SLOT_BYTES;
    private static final int MAX_USED_SLOTS = SLOTS * 3 / 4;

    // A slot's fields. No named group has the key 0, which marks a free one.
    private static final int KEY = 0;
    private static final int HEAD = 1;
    private static final int TAIL = 2;
    private static final int WAITING = 3;

    private final class Bucket {
        final int page = slab.take();
        final ByteBuffer bytes = slab.chunkOf(page);
        final long lowestHash;
        int used;

        Bucket(long lowestHash) {
            this.lowestHash = lowestHash;
            for (int slot = 0; slot < SLOTS; slot++) {
                set(slot, KEY, 0);
            }
            buckets.put(lowestHash, this);
        }

        long get(int slot, int field) {
            return bytes.getLong(Slab.offsetOf(page) + slot * SLOT_BYTES + field * Long.BYTES);
        }

        void set(int slot, int field, long value) {
            bytes.putLong(Slab.offsetOf(page) + slot * SLOT_BYTES + field * Long.BYTES, value);
        }

        /** The slot that has the key, or else the free one where it belongs. */
        int slotFor(long key) {
            int slot = home(key);
            while (get(slot, KEY) != 0 && get(slot, KEY) != key) {
                slot = (slot + 1) % SLOTS;
            }
            return slot;
        }

        Group read(int slot) {
            Group group = new Group(get(slot, KEY));
            group.dormant = true;
            group.head = get(slot, HEAD);
            group.tail = get(slot, TAIL);
            group.waiting = get(slot, WAITING);
            return group;
        }

        void add(Group group) {
            int slot = slotFor(group.key);
            set(slot, KEY, group.key);
            set(slot, HEAD, group.head);
            set(slot, TAIL, group.tail);
            set(slot, WAITING, group.waiting);
            used++;
        }

        /** Moves up each later slot that a search would otherwise no longer reach. */
        void remove(int slot) {
            int gap = slot;
            for (int at = (slot + 1) % SLOTS; get(at, KEY) != 0; at = (at + 1) % SLOTS) {
                if (Math.floorMod(at - home(get(at, KEY)), SLOTS) >= Math.floorMod(at - gap, SLOTS)) {
                    for (int field = KEY; field <= WAITING; field++) {
                        set(gap, field, get(at, field));
                    }
                    gap = at;
                }
            }
            set(gap, KEY, 0);
            used--;
        }

        void release() {
            buckets.remove(lowestHash);
            slab.giveBack(page);
            lastUsed = null;
        }
    }

    private final Slab slab;
    private final TreeMap<Long, Bucket> buckets = new TreeMap<>();
    private @Nullable Bucket lastUsed;
    private long lastKey;
    private long size;

    DormantGroups(Slab slab) {
        this.slab = slab;
    }

    long size() {
        return size;
    }

    /** A copy. */
    @Nullable
    Group find(long key) {
        if (size == 0 || key == 0) {
            return null;
        }
        Bucket bucket = bucketFor(key);
        int slot = bucket.slotFor(key);
        return bucket.get(slot, KEY) == 0 ? null : bucket.read(slot);
    }

    /** It must not be there yet. */
    void add(Group group) {
        Bucket bucket = buckets.isEmpty() ? new Bucket(Long.MIN_VALUE) : bucketFor(group.key);
        bucket.add(group);
        size++;
        if (bucket.used > MAX_USED_SLOTS) {
            split(bucket);
        }
    }

    /** It must be there. */
    void remove(long key) {
        Bucket bucket = bucketFor(key);
        bucket.remove(bucket.slotFor(key));
        size--;
        if (bucket.used == 0) {
            bucket.release();
        }
    }

    void clear() {
        List.copyOf(buckets.values()).forEach(Bucket::release);
        size = 0;
    }

    private void split(Bucket full) {
        List<Group> groups = new ArrayList<>(full.used);
        long[] hashes = new long[full.used];
        for (int slot = 0; slot < SLOTS; slot++) {
            if (full.get(slot, KEY) != 0) {
                hashes[groups.size()] = hash(full.get(slot, KEY));
                groups.add(full.read(slot));
            }
        }
        Arrays.sort(hashes);
        full.release();
        Bucket lower = new Bucket(Math.min(full.lowestHash, hashes[0]));
        Bucket upper = new Bucket(hashes[hashes.length / 2]);
        groups.forEach(group -> (hash(group.key) < upper.lowestHash ? lower : upper).add(group));
    }

    /** The first bucket also has the hashes below its range. */
    private Bucket bucketFor(long key) {
        if (lastUsed == null || lastKey != key) {
            lastKey = key;
            Map.Entry<Long, Bucket> below = buckets.floorEntry(hash(key));
            lastUsed = (below != null ? below : buckets.firstEntry()).getValue();
        }
        return lastUsed;
    }

    /** No two keys have the same. */
    private static long hash(long key) {
        return BitMixer.mix64(key);
    }

    private static int home(long key) {
        return ((int) hash(key) & Integer.MAX_VALUE) % SLOTS;
    }
}
