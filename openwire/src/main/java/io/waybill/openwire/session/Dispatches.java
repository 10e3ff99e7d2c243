package io.waybill.openwire.session;

import io.waybill.core.engine.Delivery;
import io.waybill.core.engine.Presentation;
import io.waybill.core.engine.SubscriberLink;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.Outbound;
import io.waybill.openwire.transport.Wire;

/** Sends a consumer or a browser its messages. */
final class Dispatches implements SubscriberLink {

    private final ConsumerId consumer;
    private final Destination destination;
    private final Wire wire;

    Dispatches(ConsumerId consumer, Destination destination, Wire wire) {
        this.consumer = consumer;
        this.destination = destination;
        this.wire = wire;
    }

    @Override
    public void deliver(Delivery delivery, Message stored) {
        send(delivery, stored);
    }

    @Override
    public void nothingPulled() {
        sendEmpty();
    }

    void send(Presentation delivery, Message stored) {
        wire.send(new Outbound.MessageDispatch(
                consumer,
                Presentations.shown(delivery, stored),
                delivery.sequence(),
                delivery.redeliveries(),
                delivery.firstOfGroup(),
                delivery.storedAtMs(),
                System.currentTimeMillis(),
                delivery.originalDestination()));
    }

    void sendEmpty() {
        wire.send(new Outbound.EmptyDispatch(consumer, destination));
    }
}
