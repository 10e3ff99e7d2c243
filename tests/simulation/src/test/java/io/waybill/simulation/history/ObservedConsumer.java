package io.waybill.simulation.history;

import io.waybill.core.engine.api.Subscription;
import java.util.ArrayList;
import java.util.List;

/** One consumer, from its subscribe to its close. */
public final class ObservedConsumer {

    public final ObservedBacklog backlog;
    public final Subscription subscription;
    public final long joinedAt;
    /** Reports the end of its connection if the broker has decided on that and not said so yet. */
    final Runnable noticeEviction;

    final List<ExpectedCopy> held = new ArrayList<>();

    public boolean open = true;
    public long longestHoldMs;

    ObservedConsumer(ObservedBacklog backlog, Subscription subscription, long joinedAt, Runnable noticeEviction) {
        this.backlog = backlog;
        this.subscription = subscription;
        this.joinedAt = joinedAt;
        this.noticeEviction = noticeEviction;
    }

    @Override
    public String toString() {
        return subscription.consumerId();
    }
}
