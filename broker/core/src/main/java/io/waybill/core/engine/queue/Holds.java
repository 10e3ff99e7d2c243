package io.waybill.core.engine.queue;

import com.carrotsearch.hppc.LongHashSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts one backlog's entries that are on {@link Hold} for a named holder. */
public final class Holds {

    private final Map<String, Integer> byHolder = new HashMap<>(0);
    /** Of those, the ones that their groups no longer wait for. */
    private final Map<String, Integer> releasedByHolder = new HashMap<>(0);

    private final LongHashSet away = new LongHashSet(0);

    /** Whether the entry is, for all that an operator cares, somewhere else. */
    public boolean isAway(long position) {
        return !away.isEmpty() && away.contains(position);
    }

    public int awayCount() {
        return away.size();
    }

    public Set<String> holders() {
        return Collections.unmodifiableSet(byHolder.keySet());
    }

    int countFor(@Nullable String holder) {
        return holder == null ? 0 : byHolder.getOrDefault(holder, 0);
    }

    /** How many an exclusive consumer with that holder need not wait for. */
    int countNotAwaitedBy(@Nullable String holder) {
        int count = countFor(holder);
        for (Map.Entry<String, Integer> released : releasedByHolder.entrySet()) {
            count += released.getKey().equals(holder) ? 0 : released.getValue();
        }
        return count;
    }

    void countReleased(String holder, int change) {
        releasedByHolder.merge(holder, change, (before, more) -> before + more == 0 ? null : before + more);
    }

    void add(String holder) {
        byHolder.merge(holder, 1, Integer::sum);
    }

    void markAway(long position) {
        away.add(position);
    }

    void remove(long position, String holder) {
        away.remove(position);
        byHolder.computeIfPresent(holder, (unused, count) -> count == 1 ? null : count - 1);
    }
}
