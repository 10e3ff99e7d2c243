package io.waybill.simulation.client;

import io.waybill.core.engine.Refusal;
import io.waybill.core.engine.Subscriber;
import io.waybill.core.engine.Subscription;
import io.waybill.core.message.Message;
import java.util.ArrayList;
import java.util.List;

/** Consumes from every exit of the line through one wildcard, in XA branches. */
public final class XaConsumer extends SimulatedXaClient {

    private final int prefetch;
    private final List<Message> acknowledged = new ArrayList<>();
    private Subscriber subscriber;
    private PendingDeliveries inflow;

    public XaConsumer(ClientContext world, String name, PipelineOracle books) {
        super(world, name, books);
        this.prefetch = chance.among(0, 1, 5, 100);
    }

    @Override
    void work() throws Refusal {
        if (subscriber == null) {
            inflow = new PendingDeliveries(socket);
            subscriber = socket.client.subscribe(
                    new Subscription(name, PipelineOracle.EXITS, null, null, prefetch, 0, false, false, false), inflow);
        } else if (branch != null && (inflow.items.isEmpty() || chance.oneIn(5))) {
            finish();
        } else if (!inflow.items.isEmpty()) {
            begin();
            PendingDeliveries.Item item = inflow.items.removeFirst();
            books.delivered(item.message());
            acknowledged.add(item.message());
            subscriber.acknowledge(List.of(item.delivery()), branch);
        } else if (prefetch == 0 && !inflow.pulling) {
            inflow.pulling = true;
            subscriber.pull(chance.among(0, 50));
        }
    }

    @Override
    void decided() {
        acknowledged.forEach(books::consumed);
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
