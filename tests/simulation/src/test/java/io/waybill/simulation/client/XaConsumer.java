package io.waybill.simulation.client;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Destination;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Consumes from exits of the pipeline, in XA branches. It may leave between two branches, and come back. */
public final class XaConsumer extends SimulatedXaClient {

    private final Destination exits;
    private final BooleanSupplier present;
    private final int prefetch;
    private final List<PendingDeliveries.Item> acknowledged = new ArrayList<>();
    private Subscriber subscriber;
    private PendingDeliveries pending;

    public XaConsumer(
            ClientContext context, String name, PipelineOracle oracle, Destination exits, BooleanSupplier present) {
        super(context, name, oracle);
        this.exits = exits;
        this.present = present;
        this.prefetch = random.among(0, 1, 5, 100);
    }

    @Override
    void work() throws Refusal {
        if (branch == null && !present.getAsBoolean()) {
            leave();
        } else if (subscriber == null) {
            pending = new PendingDeliveries(connection);
            subscriber = connection.client.subscribe(
                    new Subscription(name, exits, null, null, prefetch, 0, false, false, false), pending);
        } else if (branch != null && (pending.items.isEmpty() || random.oneIn(5))) {
            finish();
        } else if (!pending.items.isEmpty()) {
            begin();
            PendingDeliveries.Item item = pending.items.removeFirst();
            oracle.delivered(item.message());
            acknowledged.add(item);
            subscriber.acknowledge(List.of(item.delivery()), branch);
        } else if (prefetch == 0 && !pending.pulling) {
            pending.pulling = true;
            subscriber.pull(random.among(0, 50));
        }
    }

    private void leave() {
        if (subscriber != null) {
            subscriber.close(null);
            subscriber = null;
        }
    }

    @Override
    void decided() {
        acknowledged.forEach(item -> oracle.consumed(item.delivery().consumedFrom(), item.message()));
    }

    @Override
    void clear() {
        acknowledged.clear();
    }

    @Override
    void disconnected() {
        super.disconnected();
        subscriber = null;
    }
}
