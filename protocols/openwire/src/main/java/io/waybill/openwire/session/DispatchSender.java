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

    /** The prefetch of one that may be acknowledging in batches of half that, as DUPS_OK does on a topic; or 0. */
    private int batchesUpTo;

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

    /** Asking would also acknowledge a message that a listener is still at, so it is only for what is not kept anyway. */
    void mayAskForAcknowledgements(int prefetch) {
        batchesUpTo = prefetch;
    }

    @Override
    public void awaitsAcknowledgement() {
        if (batchesUpTo > 0) {
            wire.send(new OutboundCommand.ConsumerControl(consumer, batchesUpTo));
        }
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
