package io.waybill.core.engine.feature.retention;

import io.waybill.core.engine.api.BrokerEvent;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.api.Walk;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.runtime.EngineListener;
import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.engine.session.SubscriptionResolver;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.LogRecord;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Deletes the durable subscriptions that have had no subscriber for as long as their topics allow. */
public final class OfflineSubscriptions implements EngineListener, Dispatchers.Observer {
    private record Key(String clientId, String name) {}

    private record Watched(Dispatcher subscription, long limitMs, long sinceElapsedMs) {}

    private final EngineRuntime runtime;
    private final SubscriptionResolver subscriptions;
    private final Supplier<Walk> walks;
    private final Map<Key, Watched> watched = new LinkedHashMap<>();
    private boolean looking;

    public OfflineSubscriptions(EngineRuntime runtime, SubscriptionResolver subscriptions, Supplier<Walk> walks) {
        this.runtime = runtime;
        this.subscriptions = subscriptions;
        this.walks = walks;
    }

    /** The time starts afresh with the engine, since nobody could subscribe while there was none. */
    @Override
    public void added(Dispatcher backlog) {
        policyChanged(backlog);
    }

    @Override
    public void policyChanged(Dispatcher backlog) {
        Key key = keyOf(backlog);
        long limitMs = backlog.policy().dispatch().consumers().removeOfflineAfterMs();
        if (key == null) {
            return;
        }
        if (limitMs == DestinationPolicy.UNLIMITED || SystemQueues.isInternal(backlog.destination())) {
            watched.remove(key);
        } else {
            Watched before = watched.get(key);
            watched.put(key, new Watched(backlog, limitMs, before == null ? nowMs() : before.sinceElapsedMs()));
        }
    }

    @Override
    public void removing(Dispatcher backlog) {
        watched.remove(keyOf(backlog));
    }

    @Override
    public void happened(BrokerEvent event) {
        if (event instanceof BrokerEvent.ConsumerRemoved left) {
            Subscription subscription = left.subscription();
            if (subscription.durableName() != null) {
                restart(new Key(subscription.owner(left.client()), subscription.durableName()));
            }
        }
    }

    @Override
    public void endPeriod() {
        if (!looking && !watched.isEmpty()) {
            looking = true;
            walks.get()
                    .each(watched.keySet(), this::removeIfDue)
                    .then(() -> looking = false)
                    .start();
        }
    }

    private void removeIfDue(Key key) {
        Watched each = watched.get(key);
        if (each == null) {
            return;
        }
        if (each.subscription().hasSubscribers()) {
            restart(key);
        } else if (nowMs() - each.sinceElapsedMs() >= each.limitMs()) {
            try {
                subscriptions.remove(key.clientId(), key.name(), LogRecord.BROKER, null);
                runtime.warnings()
                        .warn("Deleted the subscription " + key.name() + " of " + key.clientId()
                                + " with its messages, as the remove-offline-after of "
                                + each.subscription().destination() + " says");
            } catch (Refusal awaitsATransaction) {
                restart(key);
            }
        }
    }

    private void restart(Key key) {
        watched.computeIfPresent(key, (same, was) -> new Watched(was.subscription(), was.limitMs(), nowMs()));
    }

    /** Null unless it is a durable subscription. */
    private static @Nullable Key keyOf(Dispatcher backlog) {
        BacklogDefinition definition = backlog.backlog().definition();
        return definition.clientId() == null || definition.name() == null
                ? null
                : new Key(definition.clientId(), definition.name());
    }

    private long nowMs() {
        return runtime.clock().elapsedMs();
    }
}
