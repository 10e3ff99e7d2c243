package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.policy.Overflow;
import io.waybill.core.record.Reason;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides on one send: where the message goes, whether there is room, and what its sender is told. */
final class Intake implements BlockedRequests.Attempt {

    /** Finds the backlogs of a message that does not simply go where it says. */
    @FunctionalInterface
    interface Route {
        List<Copy> copies() throws Refusal;
    }

    /**
     * How a send differs from an application's.
     *
     * @param isNew whether it is known not to be a resend, although its id was seen
     */
    record Terms(@Nullable Route route, boolean isNew, boolean ignoresLimits, Depot.@Nullable Lineage lineage) {
        static final Terms USUAL = new Terms(null, false, false, null);
    }

    private final Engine engine;
    private final Client client;
    private final Message message;
    private final int size;
    private final @Nullable Transaction transaction;
    private final Confirm confirm;
    private final Reply reply;
    private final Terms terms;
    private Reason reason = Reason.REQUESTED;
    private boolean waiting;

    Intake(
            Client client,
            Message message,
            @Nullable Transaction transaction,
            Confirm confirm,
            Reply reply,
            Terms terms) {
        this.engine = client.engine;
        this.client = client;
        this.message = message;
        this.size = message.size();
        this.transaction = transaction;
        this.confirm = confirm;
        this.reply = reply;
        this.terms = terms;
    }

    @Override
    public boolean run(boolean force) {
        try {
            if (isResend()) {
                // The first copy may not be on disk yet, so this answer waits for the log like any other.
                if (!engine.capacity.isDiskFullFor(size)) {
                    discard(Reason.DUPLICATE, 0, null);
                }
                succeed(message.persistent() || Job.isAskedFor(message));
                return true;
            }
            checkDiskHasRoom();
            List<Copy> copies = route();
            return copies == null || admit(copies, force);
        } catch (Refusal refusal) {
            if (transaction != null && confirm != Confirm.WHEN_SAFE) {
                transaction.doom(String.valueOf(refusal.getMessage()));
            }
            client.refuse(reply, refusal);
            return true;
        }
    }

    private boolean isResend() {
        if (terms.isNew()) {
            return false;
        }
        boolean seen = transaction != null
                ? transaction.isResend(message)
                : engine.state.seen().contains(message.id(), message.userId());
        // A sender that has no right to send is told so, whatever its id.
        return seen && (terms.route() != null || Access.mayWriteToAll(client, message.destination()));
    }

    private void checkDiskHasRoom() throws Refusal {
        try {
            engine.capacity.checkDiskHasRoomFor(size);
        } catch (Refusal full) {
            if (engine.capacity.mayRecordRefusalOf(message)) {
                discard(Reason.OVER_LIMIT, 0, null);
            }
            throw full;
        }
    }

    /** Null if a service has taken it. */
    private @Nullable List<Copy> route() throws Refusal {
        try {
            if (transaction != null) {
                transaction.checkTakesMore();
            }
            if (terms.route() != null) {
                return terms.route().copies();
            }
            Addresses.checkReplyTo(message.replyTo());
            if (engine.services.take(message, client)) {
                succeed(true);
                return null;
            }
            if (Job.isAskedFor(message)) {
                if (engine.scheduler.isOn()) {
                    return List.of(engine.scheduler.accept(message, client));
                }
                reason = Reason.UNSCHEDULED;
            }
            return engine.router.route(message, client);
        } catch (Refusal refusal) {
            discard(refusal.reason, 0, refusal.at);
            throw refusal;
        }
    }

    private boolean admit(List<Copy> copies, boolean force) throws Refusal {
        if (copies.isEmpty()) {
            discard(engine.router.whyUnwanted(message), 0, null);
            engine.gauges.sent(message.destination(), size);
            succeed(false);
            return true;
        }
        Staging staging = transaction == null ? null : transaction.staging;
        // A transaction waits at its commit instead, so that it never has to stop its connection.
        boolean mayWait = !force && transaction == null;
        Admission admission = terms.ignoresLimits()
                ? Admission.UNHINDERED
                : Admission.of(engine, copies, size, staging, force, mayWait);
        Admission.Obstacle obstacle = admission.obstacle();
        if (obstacle != null && obstacle.target().policy.limits().overflow() == Overflow.BLOCK) {
            waiting = waiting || engine.clients.hasHeapToHoldBack(size);
            if (waiting) {
                client.blockedAt(obstacle.target(), obstacle.limit());
                return false;
            }
            // A sender that has moved on would not send it again.
            if (confirm != Confirm.WHEN_SAFE) {
                return admit(copies, true);
            }
        }
        if (obstacle != null) {
            discard(Reason.OVER_LIMIT, obstacle.target().backlog.id(), null);
            throw obstacle.refusal(client, message.destination());
        }
        Depot.Consignor by = new Depot.Consignor(client.actor, reason, force, terms.lineage());
        succeed(admission.store(engine.depot, copies, by, staging));
        if (transaction != null) {
            transaction.sent(message);
        }
        engine.gauges.sent(message.destination(), size);
        return true;
    }

    private void discard(Reason why, int backlog, @Nullable Destination refusedAt) {
        engine.depot.discard(
                message, new Depot.Consignor(client.actor, why, false, terms.lineage()), why, backlog, refusedAt);
    }

    private void succeed(boolean mustBeDurable) {
        boolean waits = mustBeDurable && transaction == null;
        if (waits) {
            client.dependOnLog();
        } else if (mustBeDurable && transaction != null) {
            transaction.staging.dependOnLog();
        }
        if (confirm != Confirm.ONLY_IF_REFUSED) {
            long after = waits && confirm == Confirm.WHEN_SAFE ? engine.journal.lastSequence() : 0;
            client.outbox.add(new Effect.Answer(after, reply, null));
        }
    }
}
