package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Reason;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A connection's ways of sending that applications do not have: for mediations, which pass on what others sent, and for
 * a migration, which fills one backlog.
 */
public final class Porter {

    private final Client client;
    private final Engine engine;

    Porter(Client client) {
        this.client = client;
        this.engine = client.engine;
    }

    /** Takes one message at a time from every present and future point of the mediation of that name. */
    public Subscriber mediate(String mediation, String consumerId, SubscriberLink link) throws Refusal {
        Destination points = SystemQueues.mediationPoint(Destination.queue(">"));
        Subscription subscription = new Subscription(consumerId, points, null, null, 1, 0, false, false, false);
        Predicate<Dispatcher> wanted = queue -> SystemQueues.isMediationPoint(queue.destination())
                && mediation.equals(queue.policy.route().mediation());
        client.requireOpen();
        return client.seat(subscription, null, new Subscriptions.Opened(List.of(), wanted, null), link);
    }

    /**
     * Sends on a message from a mediation point, under its own id and user, and acknowledges it in the transaction. It
     * goes on along its routing path or, if {@code changed} names another destination, there.
     */
    public void pass(Delivery delivery, Message changed, Transaction transaction, String step, Reply reply) {
        transaction.settle(delivery, Reason.FORWARDED);
        Intake.Route route = () -> onwardFrom(delivery, changed);
        Intake.Terms terms =
                new Intake.Terms(route, true, false, new Depot.Lineage(delivery.entry.message(), step, null));
        client.submit(changed, transaction, Confirm.WHEN_ACCEPTED, reply, terms);
    }

    /** A mediation's message to the destination that it mediates goes on past it, or it would come round for ever. */
    public void send(
            Message message, @Nullable Transaction transaction, Confirm confirm, Reply reply, Provenance provenance) {
        Delivery parent = provenance.parent();
        Message stamped = client.stamped(message);
        Intake.Route route = parent != null && isMediatedBy(parent, stamped) ? () -> onwardFrom(parent, stamped) : null;
        Depot.Lineage lineage =
                new Depot.Lineage(parent == null ? 0 : parent.entry.message(), provenance.step(), provenance.source());
        client.submit(stamped, transaction, confirm, reply, new Intake.Terms(route, false, false, lineage));
    }

    private List<Copy> onwardFrom(Delivery delivery, Message message) throws Refusal {
        return isMediatedBy(delivery, message)
                ? engine.router.pastMediation(
                        message, Objects.requireNonNullElse(delivery.originalDestination(), message.destination()))
                : engine.router.route(message, client);
    }

    private static boolean isMediatedBy(Delivery delivery, Message message) {
        return delivery.consumedFrom().equals(SystemQueues.mediationPoint(message.destination()));
    }

    /** Makes that queue or durable subscription if it is missing. Follow it with {@link Client#answer}. */
    public void provide(BacklogDefinition backlog) throws Refusal {
        client.requireOpen();
        target(backlog);
        client.dependOnLog();
    }

    /**
     * Into that backlog alone, as it is and whatever the limits. Only a refusal is answered, and dooms the transaction.
     *
     * @param deadLetterOf where a redrive is to send it, or null if it is no dead letter
     */
    public void place(
            Message message,
            BacklogDefinition backlog,
            @Nullable Destination deadLetterOf,
            Transaction transaction,
            Reply reply) {
        submit(
                message,
                () -> List.of(new Copy(message, deadLetterOf, 0, List.of(), List.of(target(backlog)))),
                transaction,
                reply);
    }

    /** As {@link #place}, but onto the schedule, and first due at that time whatever its properties say. */
    public void schedule(Message message, long dueAtMs, Transaction transaction, Reply reply) {
        Intake.Route route = () -> {
            for (Destination part : message.destination().parts()) {
                Access.checkMayRelay(client, part);
            }
            Copy job = engine.scheduler.accept(message, client);
            return List.of(new Copy(job.message(), null, dueAtMs, List.of(), job.targets()));
        };
        submit(message, route, transaction, reply);
    }

    private void submit(Message message, Intake.Route route, Transaction transaction, Reply reply) {
        client.submit(message, transaction, Confirm.ONLY_IF_REFUSED, reply, new Intake.Terms(route, false, true, null));
    }

    private Dispatcher target(BacklogDefinition backlog) throws Refusal {
        for (Destination part : backlog.destination().parts()) {
            Access.checkMayRelay(client, part);
        }
        return engine.subscriptions.provide(backlog, client.actor);
    }
}
