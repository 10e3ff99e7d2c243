package io.waybill.openwire.session;

import io.waybill.openwire.codec.Id.ConsumerId;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The consumers with failover that were opened with a prefetch of 0, remembered from one socket to the next for
 * {@link LostPrefetch}. A listener's connections share it, on the engine's thread.
 */
public final class PullConsumers {

    private static final int MAX_REMEMBERED = 10_000;

    /** Clients choose their own ids, so one user's say nothing of another's. */
    private record Key(@Nullable String user, ConsumerId id) {}

    private final Set<Key> known = new LinkedHashSet<>();

    void add(@Nullable String user, ConsumerId id) {
        if (known.add(new Key(user, id)) && known.size() > MAX_REMEMBERED) {
            known.remove(known.iterator().next());
        }
    }

    boolean contains(@Nullable String user, ConsumerId id) {
        return known.contains(new Key(user, id));
    }

    void remove(@Nullable String user, ConsumerId id) {
        known.remove(new Key(user, id));
    }
}
