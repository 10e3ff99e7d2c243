package io.waybill.core.engine.admin;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.routing.HomeRouter;
import io.waybill.core.engine.routing.RoutingRules;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.port.Rights;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BacklogKind;
import io.waybill.core.state.Destinations;
import org.jspecify.annotations.Nullable;

/** Says where a {@link Requester} may put messages. */
final class MoveRights {

    private final Destinations switches;
    private final Dispatchers dispatchers;
    private final RoutingRules rules;
    private final HomeRouter homes;

    MoveRights(Destinations switches, Dispatchers dispatchers, RoutingRules rules, HomeRouter homes) {
        this.homes = homes;
        this.switches = switches;
        this.dispatchers = dispatchers;
        this.rules = rules;
    }

    /**
     * Null if it may put messages there.
     *
     * @param named what a refusal calls the target
     */
    @Nullable
    Refusal objectionTo(Requester by, Destination target, Object named) {
        Rights rights = by.rights();
        if (!rights.allows(Rights.Right.WRITE, target)) {
            return denied(by, "write to", named);
        }
        if (target.kind() == Destination.Kind.QUEUE
                && dispatchers.existingQueue(target) == null
                && !rights.allows(Rights.Right.ADMIN, target)) {
            return denied(by, "administer", named);
        }
        if (rights.isOperator() || target.isTemporary()) {
            return null;
        }
        if (switches.isSendPaused(SystemQueues.governing(target))) {
            return new Refusal(Refusal.Kind.NOT_ALLOWED, "Sending to " + named + " is paused by an operator");
        }
        // What goes back to a mediation point or a remote queue point still has that step ahead of it.
        if (!SystemQueues.includes(target) && rules.leadsAway(target)) {
            return denied(by, "bypass the mediation, composite, forward or home of", named);
        }
        return null;
    }

    /** The id of the backlog that takes such an entry for the target. A shared queue's group may be at one home only. */
    int backlogFor(Backlog target, long groupKey, long actor) {
        Destination queue = target.definition().destination();
        // A dead letter may go back to an outbox, although its group has come here since.
        homes.detouredTo(dispatchers.of(target));
        return target.kind() == BacklogKind.QUEUE && (homes.isShared(queue) || homes.mayDetour(queue))
                ? dispatchers
                        .queue(homes.holderOf(queue, groupKey), actor)
                        .backlog()
                        .id()
                : target.id();
    }

    /** Whether the one holds messages on their way to the homes of the other, to which a move would only return them. */
    boolean isOnItsWayTo(Destination holder, Destination queue) {
        return SystemQueues.homeOf(holder) != null
                && SystemQueues.governing(holder).equals(queue)
                && homes.isShared(queue);
    }

    private static Refusal denied(Requester by, String verb, Object named) {
        return new Refusal(Refusal.Kind.DENIED, "User " + by.user() + " is not authorized to " + verb + ": " + named);
    }
}
