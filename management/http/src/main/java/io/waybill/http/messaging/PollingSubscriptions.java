package io.waybill.http.messaging;

import io.waybill.core.message.Destination;
import io.waybill.core.port.Rights;
import io.waybill.http.call.HttpThreads;
import io.waybill.http.call.Problem;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Topic subscriptions that are kept between requests. Only the HTTP event loop may call it. */
final class PollingSubscriptions {

    private static final int MAX_KEPT = 1000;

    /** A script that drops its cookies leaves a subscription behind at every request, which would fill for long. */
    private static final long IDLE_UNTIL_COOKIE_RETURNS_MS =
            Duration.ofMinutes(1).toMillis();

    /** The user is part of it, so that knowing a client id gives nobody another's messages. */
    record Key(
            @Nullable String user,
            String session,
            Destination topic,
            @Nullable String selector) {}

    private static final class KeptSubscription {
        final PullConsumer poller;
        final Rights rights;
        boolean known;
        boolean inUse = true;
        long timer;

        KeptSubscription(PullConsumer poller, Rights rights, boolean known) {
            this.rights = rights;
            this.poller = poller;
            this.known = known;
        }
    }

    private final HttpThreads threads;
    private final long idleMs;

    private final Map<Key, KeptSubscription> kept = new LinkedHashMap<>();

    PollingSubscriptions(HttpThreads threads, Duration idle) {
        this.threads = threads;
        this.idleMs = idle.toMillis();
    }

    /**
     * For one request, which ends with {@link #release} or {@link #drop}.
     *
     * @param known whether the caller named the session, and so can do it again
     */
    PullConsumer take(Key key, Rights rights, boolean known, Supplier<PullConsumer> fresh) {
        KeptSubscription existing = kept.get(key);
        if (existing != null && existing.rights.isRevoked()) {
            drop(key, existing.poller);
            existing = null;
        }
        if (existing == null) {
            makeRoom();
            PullConsumer poller = fresh.get();
            kept.put(key, new KeptSubscription(poller, rights, known));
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

    void release(Key key, PullConsumer poller) {
        KeptSubscription used = kept.get(key);
        if (used != null && used.poller.equals(poller)) {
            used.inUse = false;
            used.timer = threads.after(used.known ? idleMs : IDLE_UNTIL_COOKIE_RETURNS_MS, () -> drop(key, poller));
        }
    }

    void drop(Key key, PullConsumer poller) {
        KeptSubscription used = kept.get(key);
        if (used != null && used.poller.equals(poller)) {
            kept.remove(key);
            if (!used.inUse) {
                threads.cancel(used.timer);
            }
        }
        poller.leave();
    }

    void unsubscribe(@Nullable String user, String session) {
        for (Map.Entry<Key, KeptSubscription> each : List.copyOf(kept.entrySet())) {
            Key key = each.getKey();
            if (key.equals(new Key(user, session, key.topic(), key.selector()))) {
                drop(key, each.getValue().poller);
            }
        }
    }

    private void makeRoom() {
        if (kept.size() >= MAX_KEPT) {
            Map.Entry<Key, KeptSubscription> forgotten = kept.entrySet().stream()
                    .filter(each -> !each.getValue().known && !each.getValue().inUse)
                    .findFirst()
                    .orElseThrow(() -> new Problem(
                            503, MAX_KEPT + " subscriptions are being kept between requests. End some first."));
            drop(forgotten.getKey(), forgotten.getValue().poller);
        }
    }
}
