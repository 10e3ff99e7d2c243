package io.waybill.openwire.session;

import io.waybill.core.engine.Delivery;
import io.waybill.core.engine.Presentation;
import io.waybill.core.engine.SubscriberLink;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.Outbound;
import io.waybill.openwire.transport.Wire;

/** Sends a consumer or a browser its messages. */
final class Dispatches implements SubscriberLink {

    private final ConsumerId consumer;
    private final Destination destination;
    private final Wire wire;
    private final WireIds ids;
    private final boolean spansTopics;

    Dispatches(ConsumerId consumer, Destination destination, Wire wire, WireIds ids) {
        this.ids = ids;
        this.spansTopics = destination.isComposite() || (destination.isTopic() && destination.hasWildcard());
        this.consumer = consumer;
        this.destination = destination;
        this.wire = wire;
    }

    @Override
    public void deliver(Delivery delivery, Message stored) {
        // The copies of one send share an id, and the client has one filter for all the topics of a consumer.
        boolean isCopy = spansTopics && delivery.originalDestination() != null;
        MessageId id = ids.choose(stored.id(), delivery.redeliveries() > 0, isCopy);
        delivery.sentAs(id);
        send(delivery, stored.withId(id));
    }

    @Override
    public void nothingPulled() {
        sendEmpty();
    }

    /** A browser filters no duplicates. */
    void show(Presentation browsed, Message stored) {
        send(browsed, stored.withId(ids.forShowing(stored.id())));
    }

    private void send(Presentation delivery, Message stored) {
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
