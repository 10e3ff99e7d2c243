package io.waybill.http.messaging;

import io.waybill.core.message.Destination;
import io.waybill.http.call.Problem;
import io.waybill.http.call.Threads;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The topic subscriptions that {@code /api/message} keeps between requests. Only the HTTP event loop may call it. */
final class Polls {

    private static final int MAX_KEPT = 1000;
    private static final long IDLE_MS = Duration.ofMinutes(30).toMillis();

    /** A script that drops its cookies leaves a subscription behind at every request, which would fill for long. */
    private static final long IDLE_UNTIL_COOKIE_RETURNS_MS =
            Duration.ofMinutes(1).toMillis();

    /** The user is part of it, so that knowing a client id gives nobody another's messages. */
    record Key(
            @Nullable String user,
            String session,
            Destination topic,
            @Nullable String selector) {}

    private static final class Kept {
        final Poller poller;
        boolean known;
        boolean inUse = true;
        long timer;

        Kept(Poller poller, boolean known) {
            this.poller = poller;
            this.known = known;
        }
    }

    private final Threads threads;
    private final Map<Key, Kept> kept = new LinkedHashMap<>();

    Polls(Threads threads) {
        this.threads = threads;
    }

    /**
     * For one request, which ends with {@link #release} or {@link #drop}.
     *
     * @param known whether the caller named the session, and so can do it again
     */
    Poller take(Key key, boolean known, Supplier<Poller> fresh) {
        Kept existing = kept.get(key);
        if (existing == null) {
            makeRoom();
            Poller poller = fresh.get();
            kept.put(key, new Kept(poller, known));
            return poller;
        }
        if (existing.inUse) {
            throw new Problem(409, "Another request of this client is already waiting on " + key.topic() + ".");
        }
        threads.cancel(existing.timer);
        existing.inUse = true;
        existing.known = true;
        return existing.poller;
    }

    void release(Key key, Poller poller) {
        Kept used = kept.get(key);
        if (used != null && used.poller == poller) {
            used.inUse = false;
            used.timer = threads.after(used.known ? IDLE_MS : IDLE_UNTIL_COOKIE_RETURNS_MS, () -> drop(key, poller));
        }
    }

    void drop(Key key, Poller poller) {
        Kept used = kept.get(key);
        if (used != null && used.poller == poller) {
            kept.remove(key);
            if (!used.inUse) {
                threads.cancel(used.timer);
            }
        }
        threads.tell(poller::leave);
    }

    void unsubscribe(@Nullable String user, String session) {
        for (Map.Entry<Key, Kept> each : List.copyOf(kept.entrySet())) {
            Key key = each.getKey();
            if (key.equals(new Key(user, session, key.topic(), key.selector()))) {
                drop(key, each.getValue().poller);
            }
        }
    }

    private void makeRoom() {
        if (kept.size() >= MAX_KEPT) {
            Map.Entry<Key, Kept> forgotten = kept.entrySet().stream()
                    .filter(each -> !each.getValue().known && !each.getValue().inUse)
                    .findFirst()
                    .orElseThrow(() -> new Problem(
                            503, MAX_KEPT + " subscriptions are open on /api/message. Unsubscribe some first."));
            drop(forgotten.getKey(), forgotten.getValue().poller);
        }
    }
}
