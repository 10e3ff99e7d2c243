package io.waybill.simulation.client;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Destination;
import io.waybill.simulation.history.ObservedBacklog;

/** A new temporary queue for each subscribe. Producers hear of it, and go on sending to it after it has gone. */
public final class TemporarySource implements ConsumerSource {

    private ObservedBacklog backlog;
    private SimulatedConnection madeOn;
    private int names;

    @Override
    public ObservedBacklog choose(SimulatedClient owner) throws Refusal {
        if (backlog != null) {
            if (madeOn == owner.connection) {
                madeOn.client.deleteTemporary(backlog.destination);
            }
            backlog.goneSince = Math.min(backlog.goneSince, owner.history.now());
        }
        Destination queue = new Destination(Destination.Kind.TEMPORARY_QUEUE, owner + "-" + ++names);
        owner.connection.client.createTemporary(queue);
        madeOn = owner.connection;
        backlog = owner.history.backlog(ObservedBacklog.Kind.TEMPORARY_QUEUE, queue.name(), queue);
        owner.context.temporaries.add(queue);
        return backlog;
    }

    @Override
    public Subscription subscription(String consumerId, int prefetch) {
        return new Subscription(consumerId, backlog.destination, null, null, prefetch, 0, false, false, false);
    }

    @Override
    public void left() {
        backlog.abandoned = true;
    }
}
