package io.waybill.core.engine.feature.mediation;

import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.DeliveryListener;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.routing.MessageAppender;
import io.waybill.core.engine.routing.MessageCopy;
import io.waybill.core.engine.routing.Router;
import io.waybill.core.engine.session.EngineDelivery;
import io.waybill.core.engine.session.EngineSession;
import io.waybill.core.engine.session.EngineTransaction;
import io.waybill.core.engine.session.SendHandler;
import io.waybill.core.engine.session.SendTerms;
import io.waybill.core.engine.session.SessionContext;
import io.waybill.core.engine.session.SubscriptionResolver;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.record.Reason;
import io.waybill.core.state.BacklogKind;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What flows and mediations do that applications cannot: take from mediation points, and pass on what others sent. */
public final class Mediations {

    private final SendHandler sends;
    private final Router router;

    public Mediations(SendHandler sends, Router router) {
        this.sends = sends;
        this.router = router;
    }

    /** Takes one message at a time from every present and future point of the mediation of that name. */
    public Subscriber mediate(Session session, String mediation, String consumerId, DeliveryListener listener)
            throws Refusal {
        EngineSession.contextOf(session).requireOpen();
        Destination points = SystemQueues.mediationPoint(Destination.queue(">"));
        Subscription subscription = new Subscription(consumerId, points, null, null, 1, 0, false, false, false);
        Predicate<Dispatcher> wanted = queue -> queue.backlog().kind() == BacklogKind.MEDIATION_POINT
                && mediation.equals(queue.policy().route().mediation());
        return ((EngineSession) session)
                .subscribe(subscription, new SubscriptionResolver.Opened(List.of(), wanted, null), listener);
    }

    /**
     * Sends on a message from a mediation point, under its own id and user, and acknowledges it in the transaction. It
     * goes on along its routing path or, if {@code changed} names another destination, there.
     */
    public void pass(
            Session session, Delivery delivery, Message changed, Transaction transaction, String step, Reply reply) {
        SessionContext sender = EngineSession.contextOf(session);
        ((EngineTransaction) transaction).settle((EngineDelivery) delivery, Reason.FORWARDED);
        var lineage = new MessageAppender.Lineage(recordOf(delivery), step, null);
        var terms = new SendTerms(() -> onwardFrom(delivery, changed, sender), true, false, lineage);
        sends.submit(sender, changed, transaction, Confirm.WHEN_ACCEPTED, reply, terms);
    }

    /** Acknowledges a message that is to go no further. */
    public void discard(Delivery delivery, Transaction transaction) {
        ((EngineTransaction) transaction).settle((EngineDelivery) delivery, Reason.MEDIATION_DISCARDED);
    }

    /** A mediation's message to the destination that it mediates goes on past it, or it would come round for ever. */
    public void send(
            Session session,
            Message message,
            @Nullable Transaction transaction,
            Confirm confirm,
            Reply reply,
            Provenance provenance) {
        SessionContext sender = EngineSession.contextOf(session);
        Delivery parent = provenance.parent();
        Message stamped = sends.stamped(message, sender.client());
        SendTerms.Route route =
                parent != null && isMediatedBy(parent, stamped) ? () -> onwardFrom(parent, stamped, sender) : null;
        var lineage = new MessageAppender.Lineage(
                parent == null ? 0 : recordOf(parent), provenance.step(), provenance.source());
        sends.submit(sender, stamped, transaction, confirm, reply, new SendTerms(route, false, false, lineage));
    }

    private List<MessageCopy> onwardFrom(Delivery delivery, Message message, SessionContext sender) throws Refusal {
        return isMediatedBy(delivery, message)
                ? router.pastMediation(
                        message, Objects.requireNonNullElse(delivery.originalDestination(), message.destination()))
                : router.route(message, sender.sender());
    }

    private static boolean isMediatedBy(Delivery delivery, Message message) {
        return delivery.consumedFrom().equals(SystemQueues.mediationPoint(message.destination()));
    }

    private static long recordOf(Delivery delivery) {
        return ((EngineDelivery) delivery).entry().message();
    }
}
