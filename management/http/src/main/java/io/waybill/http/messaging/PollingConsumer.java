package io.waybill.http.messaging;

import io.waybill.core.engine.Engine;
import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.DeliveryListener;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Message;
import io.waybill.core.record.Reason;
import io.waybill.http.call.LocalSession;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A consumer that takes one message for each request, and may stay subscribed between them. Once it is made, only the
 * engine's thread touches it.
 */
final class PollingConsumer implements DeliveryListener {

    private final LocalSession session;
    private final Subscription wanted;
    private @Nullable Subscriber subscriber;
    private CompletableFuture<Optional<MessageView>> pulled = new CompletableFuture<>();

    /** What it holds. If the request that pulled it has gone away, the next one gets it. */
    private Optional<MessageView> held = Optional.empty();

    PollingConsumer(LocalSession session, Subscription wanted) {
        this.session = session;
        this.wanted = wanted;
    }

    void pull(Engine engine, long waitMs, CompletableFuture<Optional<MessageView>> outcome) throws Refusal {
        pulled = outcome;
        session.watch(outcome);
        if (subscriber == null) {
            subscriber = session.connect(engine).subscribe(wanted, this);
        }
        if (held.isPresent()) {
            outcome.complete(held);
        } else {
            subscriber.pull(waitMs);
        }
    }

    @Override
    public void deliver(Delivery delivery, Message message) {
        held = Optional.of(MessageView.of(delivery, message));
        pulled.complete(held);
    }

    @Override
    public void nothingPulled() {
        pulled.complete(Optional.empty());
    }

    /** The request has gone away. */
    void abandon() {
        pulled.complete(Optional.empty());
    }

    /** The socket has taken the whole message. */
    void acknowledge() {
        session.written();
        held = Optional.empty();
        if (subscriber != null) {
            subscriber.acknowledge(subscriber.held(), null);
        }
    }

    /** Its message cannot be given to anybody over HTTP. */
    void reject() {
        session.written();
        held = Optional.empty();
        if (subscriber != null) {
            subscriber.reject(subscriber.held(), Reason.REJECTED, "It inflates too far to be received over HTTP");
        }
    }

    /** A message that it still holds was never shown, so that delivery does not count. */
    void leave() {
        if (subscriber != null) {
            subscriber.close(null);
        }
        session.leave();
        abandon();
    }

    /** Its message may have been seen in part, and returns as if this consumer had crashed. */
    void drop() {
        session.drop();
    }
}
