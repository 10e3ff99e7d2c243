package io.waybill.core.engine.feature.migration;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.routing.Access;
import io.waybill.core.engine.routing.MessageCopy;
import io.waybill.core.engine.session.EngineSession;
import io.waybill.core.engine.session.SendHandler;
import io.waybill.core.engine.session.SendTerms;
import io.waybill.core.engine.session.SessionContext;
import io.waybill.core.engine.session.SubscriptionResolver;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.record.BacklogDefinition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fills backlogs with messages that another broker has already routed. */
public final class Migrations {

    /** Makes the job that is to send a scheduled message. */
    @FunctionalInterface
    public interface Scheduling {
        MessageCopy accept(Message message, ClientInfo sender) throws Refusal;
    }

    private final SendHandler sends;
    private final SubscriptionResolver subscriptions;
    private final Scheduling scheduling;

    public Migrations(SendHandler sends, SubscriptionResolver subscriptions, Scheduling scheduling) {
        this.sends = sends;
        this.subscriptions = subscriptions;
        this.scheduling = scheduling;
    }

    /** Makes that queue or durable subscription if it is missing. Follow it with {@link Session#answer}. */
    public void provide(Session session, BacklogDefinition backlog) throws Refusal {
        SessionContext sender = EngineSession.contextOf(session);
        sender.requireOpen();
        target(sender, backlog);
        sender.dependOnLog();
    }

    /**
     * Into that backlog alone, as it is and whatever the limits. Only a refusal is answered, and dooms the transaction.
     *
     * @param deadLetterOf where a redrive is to send it, or null if it is no dead letter
     */
    public void place(
            Session session,
            Message message,
            BacklogDefinition backlog,
            @Nullable Destination deadLetterOf,
            Transaction transaction,
            Reply reply) {
        SessionContext sender = EngineSession.contextOf(session);
        SendTerms.Route route =
                () -> List.of(new MessageCopy(message, deadLetterOf, 0, List.of(), List.of(target(sender, backlog))));
        submit(sender, message, route, transaction, reply);
    }

    /** As {@link #place}, but onto the schedule, and first due at that time whatever its properties say. */
    public void schedule(Session session, Message message, long dueAtMs, Transaction transaction, Reply reply) {
        SessionContext sender = EngineSession.contextOf(session);
        SendTerms.Route route = () -> {
            checkMayRelay(sender, message.destination());
            MessageCopy job = scheduling.accept(message, sender.client());
            return List.of(new MessageCopy(job.message(), null, dueAtMs, List.of(), job.targets()));
        };
        submit(sender, message, route, transaction, reply);
    }

    private void submit(
            SessionContext sender, Message message, SendTerms.Route route, Transaction transaction, Reply reply) {
        sends.submit(
                sender, message, transaction, Confirm.ONLY_IF_REFUSED, reply, new SendTerms(route, false, true, null));
    }

    private Dispatcher target(SessionContext sender, BacklogDefinition backlog) throws Refusal {
        checkMayRelay(sender, backlog.destination());
        return subscriptions.provide(backlog, sender.actor());
    }

    private static void checkMayRelay(SessionContext sender, Destination destination) throws Refusal {
        for (Destination part : destination.parts()) {
            Access.checkMayRelay(sender.client(), part);
        }
    }
}
