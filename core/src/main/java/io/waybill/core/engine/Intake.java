package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.policy.Overflow;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides on one send: where the message goes, whether there is room, and what its sender is told. */
final class Intake implements BlockedRequests.Attempt {

    /** A message behind more than this will not be dispatched soon enough to be worth caching. */
    private static final long MAX_CACHED_BACKLOG_BYTES = 16 << 20;

    private final Engine engine;
    private final Client client;
    private final Message message;
    private final int size;
    private final @Nullable Transaction transaction;
    private final Confirm confirm;
    private final Reply reply;

    Intake(Client client, Message message, @Nullable Transaction transaction, Confirm confirm, Reply reply) {
        this.engine = client.engine;
        this.client = client;
        this.message = message;
        this.size = message.size();
        this.transaction = transaction;
        this.confirm = confirm;
        this.reply = reply;
    }

    @Override
    public boolean run(boolean force) {
        try {
            if (isResend()) {
                // The first copy may not be on disk yet, so this answer waits for the log like any other.
                if (!engine.capacity.isDiskFullFor(size)) {
                    discard(Reason.DUPLICATE, null);
                }
                succeed(message.persistent());
                return true;
            }
            check();
            return route(force);
        } catch (Refusal refusal) {
            if (transaction != null && confirm != Confirm.WHEN_SAFE) {
                transaction.doom(String.valueOf(refusal.getMessage()));
            }
            client.refuse(reply, refusal);
            return true;
        }
    }

    private void check() throws Refusal {
        // This refusal alone is not recorded: the room that is left is for draining.
        if (engine.capacity.isDiskFullFor(size)) {
            throw new Refusal(
                    Refusal.Kind.NO_ROOM,
                    "The broker's disk is full. Sends are refused until messages are consumed or space is freed");
        }
        Destination destination = message.destination();
        if (engine.state.destinations().isSendPaused(destination)) {
            discard(Reason.SEND_PAUSED, null);
            throw new Refusal(Refusal.Kind.NOT_ALLOWED, "Sending to " + destination + " is paused by an operator");
        }
        try {
            Addresses.check(destination);
            engine.temporaries.checkExists(destination);
            if (transaction != null) {
                transaction.checkTakesMore();
            }
        } catch (Refusal refusal) {
            discard(Reason.REJECTED, null);
            throw refusal;
        }
    }

    private boolean isResend() {
        return engine.state.seen().contains(message.id())
                || (transaction != null && transaction.hasStaged(message.id()));
    }

    private boolean route(boolean force) throws Refusal {
        List<Dispatcher> targets = targets();
        if (targets.isEmpty()) {
            boolean unheard = engine.state.backlogs().of(message.destination()).isEmpty();
            discard(unheard ? Reason.NO_SUBSCRIBER : Reason.SELECTOR_MISMATCH, null);
            succeed(false);
            return true;
        }
        boolean durable = false;
        boolean retained = false;
        for (Dispatcher target : targets) {
            durable |= Capacity.isDurable(message, target);
            retained |= target.isHistory();
        }
        boolean onDisk = durable || retained || force || !engine.bodies.hasMemoryFor(size);
        List<Dispatcher> accepting = new ArrayList<>(targets.size());
        for (Dispatcher target : targets) {
            Capacity.Limit limit = limitReached(target, onDisk);
            Overflow overflow = target.policy.overflow();
            // A transaction waits at its commit instead, so that it never has to stop its connection.
            if (limit == null || (overflow == Overflow.BLOCK && (force || transaction != null))) {
                accepting.add(target);
            } else if (overflow == Overflow.BLOCK) {
                client.blockedAt(target, limit);
                return false;
            } else if (overflow == Overflow.FAIL) {
                discard(Reason.OVER_LIMIT, target);
                throw new Refusal(Refusal.Kind.NO_ROOM, engine.capacity.explain(target, limit));
            } else {
                discard(limit == Capacity.Limit.MEMORY ? Reason.DROPPED_MEMORY : Reason.OVER_LIMIT, target);
            }
        }
        if (!accepting.isEmpty()) {
            store(accepting, onDisk);
        }
        succeed(durable && !accepting.isEmpty());
        return true;
    }

    private List<Dispatcher> targets() {
        if (!message.destination().isTopic()) {
            return List.of(engine.dispatchers.queue(message.destination(), client.actor));
        }
        engine.histories.expect(message.destination(), client.actor);
        List<Dispatcher> targets = new ArrayList<>();
        for (Backlog subscription : engine.state.backlogs().of(message.destination())) {
            BacklogDefinition definition = subscription.definition();
            Dispatcher target = engine.dispatchers.of(subscription);
            boolean own = definition.noLocal() && client.info.clientId().equals(definition.clientId());
            if (!own && (target.filter == null || target.filter.matches(message, 0))) {
                targets.add(target);
            }
        }
        return targets;
    }

    private Capacity.@Nullable Limit limitReached(Dispatcher target, boolean onDisk) {
        boolean durable = Capacity.isDurable(message, target);
        long staged = transaction == null ? 0 : transaction.stagedBytes(target, durable);
        return engine.capacity.reached(target, durable, onDisk, staged, size);
    }

    private void store(List<Dispatcher> targets, boolean onDisk) {
        int[] backlogs = new int[targets.size()];
        boolean wantedSoon = false;
        for (int i = 0; i < backlogs.length; i++) {
            Dispatcher target = targets.get(i);
            backlogs[i] = target.backlog.id();
            wantedSoon |= target.hasSubscribers() && target.backlog.bytes(true) < MAX_CACHED_BACKLOG_BYTES;
        }
        long transactionId = transaction == null ? 0 : transaction.idForStaging();
        Change.Stored stored = new Change.Stored(message, onDisk, size, backlogs, transactionId);
        LogRecord record = engine.journal.prepare(client.actor, Reason.REQUESTED, stored);
        if (wantedSoon || !onDisk) {
            engine.bodies.keep(record, size, onDisk);
        }
        engine.journal.write(record);
        if (transaction == null) {
            engine.bodies.release(record.sequence(), onDisk);
        } else {
            transaction.staged(record, stored, targets);
        }
    }

    private void discard(Reason reason, @Nullable Dispatcher target) {
        int backlog = target == null ? 0 : target.backlog.id();
        engine.journal.write(client.actor, reason, new Change.Discarded(message.withoutBody(), backlog));
    }

    private void succeed(boolean mustBeDurable) {
        boolean waits = mustBeDurable && transaction == null;
        if (waits) {
            client.dependOnLog();
        } else if (mustBeDurable && transaction != null) {
            transaction.dependOnLog();
        }
        if (confirm != Confirm.ONLY_IF_REFUSED) {
            long after = waits && confirm == Confirm.WHEN_SAFE ? engine.journal.lastSequence() : 0;
            client.outbox.add(new Effect.Answer(after, reply, null));
        }
    }
}
