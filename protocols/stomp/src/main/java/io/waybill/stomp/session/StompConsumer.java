package io.waybill.stomp.session;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.DeliveryInfo;
import io.waybill.core.engine.api.DeliveryListener;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.message.Message;
import io.waybill.core.record.Reason;
import io.waybill.stomp.codec.OutboundFrame;
import io.waybill.stomp.codec.StompRequest;
import io.waybill.transport.EngineEndpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A subscription that consumes. */
final class StompConsumer extends StompSubscription implements DeliveryListener {

    private final Subscriber subscriber;
    private int pendingRejections;

    StompConsumer(
            StompRequest.Subscribe request,
            EngineEndpoint<OutboundFrame> wire,
            UnackedMessages unacked,
            Session client,
            Subscription subscription)
            throws Refusal {
        super(request, wire, unacked);
        subscriber = client.subscribe(subscription, this);
    }

    @Override
    public void deliver(Delivery delivery, Message message) {
        send(delivery, message);
    }

    /** STOMP has no way to pull. */
    @Override
    public void nothingPulled() {}

    @Override
    void settle(List<DeliveryInfo> messages, @Nullable Transaction transaction) {
        subscriber.acknowledge(deliveries(messages), transaction);
    }

    @Override
    void reject(List<DeliveryInfo> messages, @Nullable String cause) {
        subscriber.reject(deliveries(messages), Reason.REJECTED, cause);
    }

    @Override
    void rejectionsPending(int change) {
        pendingRejections += change;
        subscriber.setPrefetch((int) Math.min(Integer.MAX_VALUE, (long) request.prefetch() + pendingRejections));
    }

    /**
     * STOMP does not say how far the application got, so all that was sent counts as seen. With {@code ack:auto} that
     * settles it: it precedes the receipt on the wire, and would otherwise be consumed twice.
     */
    @Override
    void close() {
        List<Delivery> sent = subscriber.held();
        if (request.ackMode() == StompRequest.AckMode.AUTO) {
            subscriber.acknowledge(sent, null);
            subscriber.close(null);
        } else {
            subscriber.close(sent.isEmpty() ? null : sent.get(sent.size() - 1));
        }
    }

    private static List<Delivery> deliveries(List<DeliveryInfo> messages) {
        return messages.stream().map(Delivery.class::cast).toList();
    }
}
