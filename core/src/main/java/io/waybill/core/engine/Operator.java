package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.record.Attempts;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What an operator can see and do. The log names {@code who} as the actor, and answers come once it is durable. */
public final class Operator {

    /**
     * How a redrive went.
     *
     * @param left what the dead-letter queue still holds
     */
    public record Redriven(long moved, long left) {}

    private final Engine engine;
    private final Outbox outbox;

    Operator(Engine engine) {
        this.engine = engine;
        this.outbox = new Outbox(engine.gate, new NoSocket(), () -> {});
    }

    /** Those that are not temporary, oldest first. */
    public List<QueueStatus> queues() {
        return engine.state.backlogs().all().stream()
                .filter(backlog -> backlog.definition().destination().kind() == Destination.Kind.QUEUE)
                .map(this::status)
                .toList();
    }

    public void act(Destination queue, String group, GroupAction action, String who, Reply reply) {
        try {
            Dispatcher dispatcher = existing(queue);
            Group found = dispatcher.groups.find(Entry.groupKey(group));
            if (found == null) {
                throw new Refusal(Refusal.Kind.NOT_FOUND, queue + " has no group " + group);
            }
            if (action == GroupAction.RELEASE) {
                release(dispatcher, found, who);
            } else {
                actOnHead(dispatcher, found, action, who);
            }
            outbox.add(new Effect.Answer(engine.journal.lastSequence(), reply, null));
        } catch (Refusal refusal) {
            outbox.add(new Effect.Answer(0, reply, refusal));
        }
    }

    /** Sends dead letters back to where they came from, in their first order. Those in flight stay. */
    public void redrive(Destination deadLetterQueue, @Nullable String onlyGroup, String who, Consumer<Redriven> done)
            throws Refusal {
        Dispatcher from = existing(deadLetterQueue);
        new Redrive(engine, from, onlyGroup, actor(who), moved -> {
                    Redriven result = new Redriven(moved, from.backlog.depth());
                    outbox.add(new Effect.Tell(engine.journal.lastSequence(), 0, () -> done.accept(result)));
                })
                .start();
    }

    private void actOnHead(Dispatcher dispatcher, Group group, GroupAction action, String who) throws Refusal {
        long head = group.head;
        boolean heldBack = head != Entries.NONE && dispatcher.retries.holds(head);
        if (!heldBack && group.unsettled > 0) {
            throw new Refusal(
                    Refusal.Kind.NOT_ALLOWED, "A consumer holds the group's oldest message. Release the group first");
        }
        if (head == Entries.NONE) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "The group has no messages");
        }
        Attempts attempts = dispatcher.backlog.entries().attempts(head);
        if (action == GroupAction.SKIP) {
            engine.exits.drop(dispatcher, head, actor(who), Reason.PURGED);
        } else if (action == GroupAction.DEAD_LETTER) {
            String cause = "Dead-lettered by an operator after " + attempts.charged() + " failed attempts";
            engine.exits.deadLetter(dispatcher, head, actor(who), Reason.OPERATOR, attempts.deliveries(), cause);
        } else if (heldBack) {
            Change again = new Change.AttemptEnded(dispatcher.ref(head), attempts.forgiven(), false, 0);
            engine.journal.write(actor(who), Reason.OPERATOR, again);
            dispatcher.retries.endNow(head);
        } else {
            throw new Refusal(Refusal.Kind.NOT_ALLOWED, "The group is neither parked nor waiting for a retry");
        }
    }

    private void release(Dispatcher dispatcher, Group group, String who) {
        Subscriber owner = group.owner;
        if (owner == null) {
            return;
        }
        actor(who);
        if (group.unsettled > 0) {
            owner.client.evict(Reason.OPERATOR, "an operator released a group that it held");
        } else {
            dispatcher.groups.drain(group);
            dispatcher.wake();
        }
    }

    private Dispatcher existing(Destination queue) throws Refusal {
        Dispatcher dispatcher = engine.dispatchers.existingQueue(queue);
        if (dispatcher == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, queue + " does not exist");
        }
        return dispatcher;
    }

    private long actor(String who) {
        Change joined = new Change.ActorJoined("operator", who, null);
        return engine.journal.write(LogRecord.BROKER, Reason.OPERATOR, joined).sequence();
    }

    private QueueStatus status(Backlog backlog) {
        Dispatcher dispatcher = engine.dispatchers.of(backlog);
        return new QueueStatus(
                backlog.definition().destination().name(),
                backlog.depth(),
                dispatcher.unsettled(),
                dispatcher.roster.all().size(),
                dispatcher.retries.backingOffCount(),
                dispatcher.retries.parkedCount(),
                backlog.ledger().arrived(),
                backlog.ledger().lines());
    }

    /** An operator's answers pass the gate like a client's, but each finds its own way out. */
    private static final class NoSocket implements ClientLink {
        @Override
        public void flush(long messageBytes) {}

        @Override
        public void reading(boolean on) {}

        @Override
        public void disconnect(String reason) {}
    }
}
