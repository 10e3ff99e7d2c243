package io.waybill.simulation.client;

import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Destination;
import io.waybill.simulation.history.ObservedBacklog;

/** A subscription to a topic that ends with its consumer. */
public final class TopicSource implements ConsumerSource {

    private final Destination topic;
    private final String selector;
    private final boolean retroactive;
    private ObservedBacklog backlog;

    public TopicSource(Destination topic, String selector, boolean retroactive) {
        this.topic = topic;
        this.selector = selector;
        this.retroactive = retroactive;
    }

    @Override
    public ObservedBacklog choose(SimulatedClient owner) {
        backlog = owner.history.backlog(ObservedBacklog.Kind.PLAIN_SUBSCRIPTION, "subscription of " + owner, topic);
        backlog.selector = selector;
        backlog.retroactive = retroactive;
        return backlog;
    }

    @Override
    public Subscription subscription(String consumerId, int prefetch) {
        return new Subscription(consumerId, topic, null, selector, prefetch, 0, false, false, retroactive);
    }

    @Override
    public void subscribed(SimulatedClient owner) {
        backlog.existsSince = owner.history.now();
    }

    @Override
    public void left() {
        backlog.abandoned = true;
    }
}
