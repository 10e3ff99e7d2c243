package io.waybill.simulation.client;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Destination;
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.seed.CoverageEvent;
import java.util.ArrayList;
import java.util.List;

/** A durable subscription, which now and then is given up for one with a new name. */
public final class DurableSource implements ConsumerSource {

    private final Destination topic;
    private final String selector;
    private final boolean retroactive;
    /** Given up, and perhaps still there. */
    private final List<ObservedBacklog> toRemove = new ArrayList<>();

    private ObservedBacklog backlog;
    private int names;

    public DurableSource(Destination topic, String selector, boolean retroactive) {
        this.topic = topic;
        this.selector = selector;
        this.retroactive = retroactive;
    }

    @Override
    public ObservedBacklog choose(SimulatedClient owner) throws Refusal {
        if (backlog != null && owner.context.mishap(15)) {
            backlog.abandoned = true;
            toRemove.add(backlog);
            backlog = null;
        }
        for (ObservedBacklog old : toRemove) {
            remove(owner, old);
        }
        if (backlog == null) {
            backlog = owner.history.backlog(ObservedBacklog.Kind.DURABLE_SUBSCRIPTION, owner + "-" + ++names, topic);
            backlog.selector = selector;
            backlog.retroactive = retroactive;
        }
        return backlog;
    }

    private void remove(SimulatedClient owner, ObservedBacklog old) throws Refusal {
        try {
            owner.connection.client.unsubscribe(old.name);
            owner.context.coverage.count(CoverageEvent.UNSUBSCRIBE);
            owner.connection.client.answer(safe -> toRemove.remove(old));
        } catch (Refusal refusal) {
            if (refusal.kind() != Refusal.Kind.INVALID_DESTINATION) {
                throw refusal;
            }
        }
    }

    @Override
    public Subscription subscription(String consumerId, int prefetch) {
        return new Subscription(consumerId, topic, backlog.name, selector, prefetch, 0, false, false, retroactive);
    }

    @Override
    public void subscribed(SimulatedClient owner) {
        ObservedBacklog made = backlog;
        owner.connection.client.answer(safe -> made.existsSince = Math.min(made.existsSince, owner.history.now()));
    }
}
