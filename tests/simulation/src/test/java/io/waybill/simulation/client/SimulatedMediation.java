package io.waybill.simulation.client;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.message.Message;

/** A mediation that discards some messages and passes the rest. */
public final class SimulatedMediation extends SimulatedClient {

    public static final String NAME = "sieve";

    private PendingDeliveries pending;
    private boolean committing;

    public SimulatedMediation(ClientContext context, String name) {
        super(context, name);
    }

    static boolean discards(Message message) {
        return PipelineOracle.number(message) % 7 == 0;
    }

    @Override
    void act() {
        try {
            if (pending == null) {
                pending = new PendingDeliveries(connection);
                connection.engine.mediations().mediate(connection.client, NAME, name, pending);
            } else if (!committing && !pending.items.isEmpty()) {
                mediate(pending.items.removeFirst());
            }
        } catch (Refusal refusal) {
            expectEviction(refusal);
        }
    }

    private void mediate(PendingDeliveries.Item item) throws Refusal {
        SimulatedConnection sentOn = connection;
        Transaction transaction = sentOn.client.begin();
        if (discards(item.message())) {
            sentOn.engine.mediations().discard(item.delivery(), transaction);
        } else {
            sentOn.engine
                    .mediations()
                    .pass(sentOn.client, item.delivery(), item.message(), transaction, NAME, refusal -> {});
        }
        committing = true;
        transaction.commit(refusal -> sentOn.write(() -> {
            committing = false;
            if (refusal != null) {
                breakConnection();
            }
        }));
    }

    @Override
    void disconnected() {
        pending = null;
        committing = false;
    }

    @Override
    public boolean isDone() {
        return !committing;
    }
}
