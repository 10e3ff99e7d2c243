package io.waybill.simulation.client;

import io.waybill.core.engine.Refusal;
import io.waybill.core.engine.Subscription;
import io.waybill.core.message.Destination;
import io.waybill.simulation.history.ObservedBacklog;

/** A new temporary queue for each subscribe. Producers hear of it, and go on sending to it after it has gone. */
public final class TemporarySource implements ConsumerSource {

    private ObservedBacklog inbox;
    private SimulatedConnection madeOn;
    private int names;

    @Override
    public ObservedBacklog choose(SimulatedClient owner) throws Refusal {
        if (inbox != null) {
            if (madeOn == owner.socket) {
                madeOn.client.deleteTemporary(inbox.destination);
            }
            inbox.goneSince = Math.min(inbox.goneSince, owner.history.now());
        }
        Destination queue = new Destination(Destination.Kind.TEMPORARY_QUEUE, owner + "-" + ++names);
        owner.socket.client.createTemporary(queue);
        madeOn = owner.socket;
        inbox = owner.history.inbox(ObservedBacklog.Kind.TEMPORARY_QUEUE, queue.name(), queue);
        owner.world.temporaries.add(queue);
        return inbox;
    }

    @Override
    public Subscription subscription(String consumerId, int prefetch) {
        return new Subscription(consumerId, inbox.destination, null, null, prefetch, 0, false, false, false);
    }

    @Override
    public void left() {
        inbox.abandoned = true;
    }
}
