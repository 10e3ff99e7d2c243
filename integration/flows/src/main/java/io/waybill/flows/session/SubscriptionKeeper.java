package io.waybill.flows.session;

import io.waybill.core.engine.api.Subscription;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a flow's subscription to a topic open while its route is replaced. One that is not durable would otherwise lose
 * what it holds, and miss what is sent meanwhile.
 */
public final class SubscriptionKeeper {
    private boolean reloading;
    private @Nullable Subscription subscription;
    private FlowConsumer.@Nullable DeliveryQueue queue;

    public synchronized void beginReload() {
        reloading = true;
    }

    /** Closes what the new route has not taken over. */
    public synchronized void endReload() {
        reloading = false;
        var unused = take(null);
    }

    synchronized boolean isReloading() {
        return reloading;
    }

    synchronized void keep(Subscription of, FlowConsumer.DeliveryQueue open) {
        subscription = of;
        queue = open;
    }

    /** Any other than the one that is wanted is closed, since it has the flow's client id. */
    synchronized FlowConsumer.@Nullable DeliveryQueue take(@Nullable Subscription wanted) {
        FlowConsumer.DeliveryQueue kept = queue;
        queue = null;
        if (kept == null || (wanted != null && wanted.equals(subscription))) {
            return kept;
        }
        kept.close();
        return null;
    }
}
