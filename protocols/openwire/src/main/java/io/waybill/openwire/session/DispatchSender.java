package io.waybill.openwire.session;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.DeliveryInfo;
import io.waybill.core.engine.api.DeliveryListener;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.OutboundCommand;
import io.waybill.openwire.transport.OpenWireTransport;

/** Sends a consumer or a browser its messages. */
final class DispatchSender implements DeliveryListener {

    private static final int NO_PRIORITY = Integer.MIN_VALUE;

    private final ConsumerId consumer;
    private final Destination destination;
    private final OpenWireTransport wire;
    private final DispatchIds ids;
    private final boolean spansTopics;
    private int lastPriority = NO_PRIORITY;
    private boolean mixedPriorities;

    DispatchSender(ConsumerId consumer, Destination destination, OpenWireTransport wire, DispatchIds ids) {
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
        mixedPriorities |= lastPriority != NO_PRIORITY && lastPriority != stored.priority();
        lastPriority = stored.priority();
        send(delivery, stored.withId(id));
    }

    @Override
    public void nothingPulled() {
        sendEmpty();
    }

    /** Whether a client that sorts its buffer by priority may have changed the order. */
    boolean hasMixedPriorities() {
        return mixedPriorities;
    }

    /** A browser filters no duplicates. */
    void show(DeliveryInfo browsed, Message stored) {
        send(browsed, stored.withId(ids.forShowing(stored.id())));
    }

    private void send(DeliveryInfo delivery, Message stored) {
        wire.send(new OutboundCommand.MessageDispatch(
                consumer,
                ClassicProperties.shown(delivery, stored),
                delivery.sequence(),
                delivery.redeliveries(),
                delivery.firstOfGroup(),
                delivery.storedAtMs(),
                System.currentTimeMillis(),
                delivery.originalDestination()));
    }

    void sendEmpty() {
        wire.send(new OutboundCommand.EmptyDispatch(consumer, destination));
    }
}
