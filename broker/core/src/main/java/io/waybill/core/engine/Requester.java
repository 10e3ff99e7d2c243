package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.port.Rights;
import org.jspecify.annotations.Nullable;

/**
 * Who asks for messages to be moved or redriven. Both put messages straight on a queue, so only an operator may use them
 * to get past what a send would meet there.
 *
 * @param who the actor, for the trace
 */
public record Requester(String who, @Nullable String user, Rights rights) {

    /** One whom nothing limits. */
    public Requester(String who) {
        this(who, null, Rights.ALL);
    }

    /**
     * Null if it may put messages there.
     *
     * @param named what a refusal calls the target
     */
    @Nullable
    Refusal objectionTo(Engine engine, Destination target, Object named) {
        if (!rights.allows(Rights.Right.WRITE, target)) {
            return denied("write to", named);
        }
        if (target.kind() == Destination.Kind.QUEUE
                && engine.dispatchers.existingQueue(target) == null
                && !rights.allows(Rights.Right.ADMIN, target)) {
            return denied("administer", named);
        }
        if (rights.isOperator() || target.isTemporary()) {
            return null;
        }
        if (engine.state.destinations().isSendPaused(SystemQueues.governing(target))) {
            return new Refusal(Refusal.Kind.NOT_ALLOWED, "Sending to " + named + " is paused by an operator");
        }
        // What goes back to a mediation point or a remote queue point still has that step ahead of it.
        if (!SystemQueues.includes(target) && engine.routes.of(target).diverts()) {
            return denied("bypass the mediation, composite, forward or home of", named);
        }
        return null;
    }

    private Refusal denied(String verb, Object named) {
        return new Refusal(Refusal.Kind.DENIED, "User " + user + " is not authorized to " + verb + ": " + named);
    }
}
