package io.waybill.http.messaging;

import io.waybill.core.engine.Engine;
import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.DeliveryListener;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Message;
import io.waybill.http.call.HttpThreads;
import io.waybill.http.call.LocalSession;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A consumer that takes one message. It stays subscribed while it holds it, so the engine keeps the rest of the
 * message's group back, as for any other consumer. Once it is made, only the engine's thread touches it.
 */
final class LeaseConsumer implements DeliveryListener {

    private final LocalSession session;
    private final boolean takesMore;
    private @Nullable Subscriber subscriber;
    private CompletableFuture<Optional<MessageView>> pulled = new CompletableFuture<>();

    /** One that {@code takesMore} stays subscribed until it leaves, and may pull again. */
    LeaseConsumer(LocalSession session, boolean takesMore) {
        this.session = session;
        this.takesMore = takesMore;
    }

    void pull(Engine engine, Subscription wanted, long waitMs, CompletableFuture<Optional<MessageView>> outcome)
            throws Refusal {
        pulled = outcome;
        session.watch(outcome);
        if (subscriber == null) {
            subscriber = session.connect(engine).subscribeWithoutReplacing(wanted, this);
        }
        subscriber.pull(waitMs);
    }

    @Override
    public void deliver(Delivery delivery, Message message) {
        pulled.complete(Optional.of(MessageView.of(delivery, message)));
    }

    @Override
    public void nothingPulled() {
        Session client = session.connected();
        if (client != null) {
            // If this request made a durable subscription, its answer says that the subscription exists.
            client.answer(refusal -> pulled.complete(Optional.empty()));
        }
    }

    void written() {
        session.written();
    }

    /** The outcome comes once that is durable. */
    void settle(BiConsumer<Subscriber, List<Delivery>> how, CompletableFuture<Void> outcome) throws Refusal {
        Session client = session.connected();
        if (client == null || subscriber == null || subscriber.held().isEmpty()) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "The broker has ended this lease and taken its message back.");
        }
        how.accept(subscriber, subscriber.held());
        if (!takesMore) {
            subscriber.close(null);
        }
        session.watch(outcome);
        client.answer(HttpThreads.replyTo(outcome));
    }

    /** A message that it still holds was never shown, so that delivery does not count. */
    void leave() {
        if (subscriber != null) {
            subscriber.close(null);
        }
        session.leave();
        pulled.complete(Optional.empty());
    }

    /** Its message may have been seen, and returns as if this consumer had crashed. */
    void expire() {
        session.drop();
    }
}
