package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Destinations;
import io.waybill.core.state.Entry;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** What an operator can do. The log names {@code who} as the actor, and answers come once the change is durable. */
public final class Operator {

    /** What can be paused. Paused sends are refused; while receiving is paused, messages wait. */
    public enum Side {
        SEND,
        RECEIVE
    }

    /**
     * How a purge, move or redrive went. None of them touches a message that is in flight.
     *
     * @param left what the queue still holds
     */
    public record Outcome(long done, long left) {}

    @FunctionalInterface
    private interface Action {
        void run(long actor) throws Refusal;
    }

    /**
     * A flow's stop is stored as the pause of a queue whose name starts so. With its comma it can never be made, so it
     * is in no list.
     */
    private static final String FLOW_MARK = "Waybill.Flow,";

    private final Engine engine;

    Operator(Engine engine) {
        this.engine = engine;
    }

    /** With a {@code headId}, it acts only if that message is the group's oldest. */
    public void act(
            Destination queue, String group, GroupAction action, @Nullable String headId, String who, Reply reply) {
        GroupActions.checkHead(
                engine,
                queue,
                group,
                headId,
                refusal -> perform(who, reply, actor -> {
                    if (refusal != null) {
                        throw refusal;
                    }
                    GroupActions.carryOut(engine, engine.dispatchers.requireQueue(queue), group, action, actor);
                }));
    }

    /** Does nothing if it exists. */
    public void create(Destination destination, String who, Reply reply) {
        perform(who, reply, actor -> create(destination, actor));
    }

    /** With its messages, and a topic's subscriptions and history. */
    public void delete(Destination destination, String who, Reply reply) {
        perform(who, reply, actor -> {
            requireExisting(destination);
            engine.catalog.delete(destination, actor, Reason.PURGED);
        });
    }

    /** Commits or rolls back an XA branch that is in doubt. */
    public void resolve(String branch, boolean commit, String who, Reply reply) {
        perform(who, reply, actor -> engine.branches.resolve(branch, commit, actor));
    }

    public void pause(Destination destination, Side side, boolean paused, String who, Reply reply) {
        perform(who, reply, actor -> {
            requireExisting(destination);
            Destinations switches = engine.state.destinations();
            boolean send = side == Side.SEND ? paused : switches.isSendPaused(destination);
            boolean receive = side == Side.RECEIVE ? paused : switches.isReceivePaused(destination);
            engine.journal.write(actor, Reason.OPERATOR, new Change.Switched(destination, send, receive));
            engine.catalog.backlogsOf(destination).forEach(Dispatcher::wake);
        });
    }

    /** The engine only remembers this, so that it holds wherever the log is taken up. */
    public void markFlow(String id, boolean stopped, String who, Reply reply) {
        perform(
                who,
                reply,
                actor -> engine.journal.write(actor, Reason.OPERATOR, new Change.Switched(markOf(id), false, stopped)));
    }

    public boolean isFlowStopped(String id) {
        return engine.state.destinations().isReceivePaused(markOf(id));
    }

    private static Destination markOf(String flow) {
        return Destination.queue(FLOW_MARK + flow);
    }

    /** Refused while its subscriber is connected. */
    public void deleteSubscription(String clientId, String name, String who, Reply reply) {
        perform(who, reply, actor -> {
            if (engine.state.backlogs().durableSubscription(clientId, name) == null) {
                throw new Refusal(Refusal.Kind.NOT_FOUND, "Client " + clientId + " has no subscription " + name);
            }
            engine.subscriptions.remove(clientId, name, actor, null);
        });
    }

    public void purge(Destination queue, Selection selection, String who, Consumer<Outcome> done) throws Refusal {
        Dispatcher from = engine.dispatchers.requireQueue(queue);
        long actor = actor(who);
        sweep(from, selection, done, position -> {
            engine.exits.drop(from, position, actor, Reason.PURGED);
            return true;
        });
    }

    /** To the end of another queue, in their order and whatever its limits. They keep their JMSMessageID. */
    public void move(Destination queue, Destination to, Selection selection, Requester by, Consumer<Outcome> done)
            throws Refusal {
        Dispatcher from = engine.dispatchers.requireQueue(queue);
        if (to.kind() != Destination.Kind.QUEUE || to.equals(queue)) {
            throw new Refusal(Refusal.Kind.INVALID_DESTINATION, "Messages can be moved only to another queue");
        }
        if (queue.equals(SystemQueues.SCHEDULE)) {
            throw new Refusal(Refusal.Kind.NOT_ALLOWED, "Scheduled messages can be purged, but not moved");
        }
        Refusal objection = by.objectionTo(engine, to, to);
        if (objection != null) {
            throw objection;
        }
        long actor = actor(by.who());
        create(to, actor);
        int target = engine.dispatchers.requireQueue(to).backlog.id();
        sweep(from, selection, done, position -> {
            // The target may be deleted or paused while a long move runs.
            boolean takes = engine.state.backlogs().find(target) != null && by.objectionTo(engine, to, to) == null;
            if (takes) {
                engine.journal.write(actor, Reason.FORWARDED, new Change.Redriven(from.ref(position), target, to));
            }
            return takes;
        });
    }

    /**
     * Sends dead letters to the end of the queue or subscription that they came from, in their first order.
     *
     * @param refused is told in place of {@code done}, with nothing moved, if one of them may not go back
     */
    public void redrive(
            Destination deadLetterQueue,
            Selection selection,
            Requester by,
            Consumer<Outcome> done,
            Consumer<Refusal> refused)
            throws Refusal {
        Dispatcher from = engine.dispatchers.requireQueue(deadLetterQueue);
        new Redrive(engine, from, selection, by, actor(by.who()), reporting(from.backlog, done), refused).start();
    }

    private void sweep(Dispatcher from, Selection selection, Consumer<Outcome> done, LongPredicate action)
            throws Refusal {
        long[] count = {0};
        Sweep.Visitor visitor = (position, entry, content) -> {
            if (count[0] < selection.max() && !entry.has(Entry.OUT) && action.test(position)) {
                count[0]++;
            }
            return count[0] < selection.max();
        };
        Sweep.start(
                engine,
                from.backlog,
                selection,
                false,
                visitor,
                () -> reporting(from.backlog, done).accept(count[0]));
    }

    private LongConsumer reporting(Backlog backlog, Consumer<Outcome> done) {
        return count -> {
            Outcome outcome = new Outcome(count, backlog.depth());
            engine.gate.whenLogged(() -> done.accept(outcome));
        };
    }

    private void create(Destination destination, long actor) throws Refusal {
        Addresses.checkPermanent(destination);
        if (destination.isTopic() && !engine.state.destinations().hasRoom() && !engine.catalog.exists(destination)) {
            throw new Refusal(Refusal.Kind.NO_ROOM, "The broker keeps no record of any more topics");
        }
        engine.catalog.checkRoomToUse(destination);
        engine.catalog.create(destination, actor);
    }

    private void requireExisting(Destination destination) throws Refusal {
        boolean isMark = !destination.isTopic() && destination.name().startsWith(FLOW_MARK);
        if (isMark || destination.isTemporary() || !engine.catalog.exists(destination)) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, destination + " does not exist");
        }
    }

    private void perform(String who, Reply reply, Action action) {
        try {
            action.run(actor(who));
            engine.gate.whenLogged(() -> reply.answer(null));
        } catch (Refusal refusal) {
            engine.gate.whenLogged(() -> reply.answer(refusal));
        }
    }

    private long actor(String who) {
        Change joined = new Change.ActorJoined("operator", who, null);
        return engine.journal.write(LogRecord.BROKER, Reason.OPERATOR, joined).sequence();
    }
}
