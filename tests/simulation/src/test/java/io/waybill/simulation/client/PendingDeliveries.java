package io.waybill.simulation.client;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.DeliveryListener;
import io.waybill.core.message.Message;
import java.util.ArrayDeque;

/** What a subscriber of the pipeline has been sent and has not yet dealt with. */
final class PendingDeliveries implements DeliveryListener {

    record Item(Delivery delivery, Message message) {}

    final ArrayDeque<Item> items = new ArrayDeque<>();
    boolean pulling;

    private final SimulatedConnection connection;

    PendingDeliveries(SimulatedConnection connection) {
        this.connection = connection;
    }

    @Override
    public void deliver(Delivery delivery, Message message) {
        connection.write(() -> {
            pulling = false;
            items.addLast(new Item(delivery, message));
        });
    }

    @Override
    public void nothingPulled() {
        connection.write(() -> pulling = false);
    }
}
