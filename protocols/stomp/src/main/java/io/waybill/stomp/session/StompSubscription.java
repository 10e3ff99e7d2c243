package io.waybill.stomp.session;

import io.waybill.core.engine.api.DeliveryInfo;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.message.Message;
import io.waybill.stomp.codec.OutboundFrame;
import io.waybill.stomp.codec.StompRequest;
import io.waybill.transport.EngineEndpoint;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a SUBSCRIBE opens: a source of MESSAGE frames, which either consumes or browses. */
abstract sealed class StompSubscription permits StompConsumer, StompBrowser {

    final StompRequest.Subscribe request;
    final EngineEndpoint<OutboundFrame> wire;
    private final UnackedMessages unacked;

    StompSubscription(StompRequest.Subscribe request, EngineEndpoint<OutboundFrame> wire, UnackedMessages unacked) {
        this.request = request;
        this.wire = wire;
        this.unacked = unacked;
    }

    /** An ACK, or with {@code ack:auto} the socket's taking of the frames. */
    abstract void settle(List<DeliveryInfo> messages, @Nullable Transaction transaction);

    /** A NACK. */
    abstract void reject(List<DeliveryInfo> messages, @Nullable String cause);

    /** This many more, or fewer, are NACKed in open transactions, and must not use up the prefetch meanwhile. */
    void rejectionsPending(int change) {}

    abstract void close();

    final void send(DeliveryInfo presentation, Message message) {
        Consumer<String> whenUnreadable =
                OutboundFrame.Dispatch.mayBeUnreadable(message) ? reason -> unreadable(presentation, reason) : null;
        wire.send(new OutboundFrame.Dispatch(
                request.id(),
                unacked.add(this, presentation, message.id()),
                message.sentTo(presentation.destination()),
                presentation.originalDestination(),
                presentation.redeliveries(),
                presentation.firstOfGroup(),
                presentation.deadLetter(),
                request.transformation(),
                whenUnreadable));
    }

    private void unreadable(DeliveryInfo presentation, String reason) {
        unacked.forget(this, presentation);
        reject(List.of(presentation), reason);
    }
}
