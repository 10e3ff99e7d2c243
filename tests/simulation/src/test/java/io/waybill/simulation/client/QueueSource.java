package io.waybill.simulation.client;

import io.waybill.core.engine.api.Subscription;
import io.waybill.simulation.history.ObservedBacklog;

/** A queue, which other consumers share. */
public record QueueSource(ObservedBacklog backlog, String selector, int priority, boolean exclusive)
        implements ConsumerSource {

    @Override
    public ObservedBacklog choose(SimulatedClient owner) {
        return backlog;
    }

    @Override
    public Subscription subscription(String consumerId, int prefetch) {
        return new Subscription(
                consumerId, backlog.destination, null, selector, prefetch, priority, exclusive, false, false);
    }
}
