package io.waybill.openwire.session;

import io.waybill.openwire.codec.Id.ConsumerId;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is remembered of failover clients from one socket to the next. A listener's connections share it, on the engine's thread. */
public final class FailoverMemory {
    /** The consumers that were opened with a prefetch of 0, for {@link LostPrefetch}. */
    final Ids<ConsumerId> pullConsumers = new Ids<>();

    /** The connections that were closed for rejecting a duplicate too late, for {@link DispatchIds}. */
    final Ids<String> lateRejecters = new Ids<>();

    /** The latest ids. Clients choose their own, so one user's say nothing of another's. */
    static final class Ids<T> {
        private static final int MAX_REMEMBERED = 10_000;

        private record Key<T>(@Nullable String user, T id) {}

        private final Set<Key<T>> known = new LinkedHashSet<>();

        void add(@Nullable String user, T id) {
            if (known.add(new Key<>(user, id)) && known.size() > MAX_REMEMBERED) {
                known.remove(known.iterator().next());
            }
        }

        boolean contains(@Nullable String user, T id) {
            return known.contains(new Key<>(user, id));
        }

        boolean remove(@Nullable String user, T id) {
            return !known.isEmpty() && known.remove(new Key<>(user, id));
        }
    }
}
