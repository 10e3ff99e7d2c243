package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.policy.Overflow;
import io.waybill.core.record.Reason;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the limits say to one routed message.
 *
 * @param obstacle the first backlog that is full and blocks or fails; if there is one, none gets the message
 * @param dropping the backlogs that are full and drop
 */
record Admission(@Nullable Obstacle obstacle, List<Obstacle> dropping) {

    static final Admission UNHINDERED = new Admission(null, List.of());

    record Obstacle(Dispatcher target, Capacity.Limit limit) {

        Refusal refusal(Client sender, Destination sentTo) {
            Destination full = target.destination();
            boolean known = Access.mayRead(sender, full)
                    || (!full.isTopic() && sentTo.parts().contains(full));
            return new Refusal(
                    Refusal.Kind.NO_ROOM,
                    known
                            ? sender.engine.capacity.explain(target, limit)
                            : "A queue or subscription that takes the messages of " + sentTo + " is full");
        }
    }

    /** Unless it {@code mayWait}, a backlog that would block lets it in. */
    static Admission of(
            Engine engine, List<Copy> copies, int size, @Nullable Staging staging, boolean spills, boolean mayWait) {
        List<Obstacle> dropping = null;
        for (Copy copy : copies) {
            boolean onDisk = spills || engine.depot.needsDisk(copy, size);
            for (Dispatcher target : copy.targets()) {
                boolean durable = copy.isDurableAt(target);
                long staged = staging == null ? 0 : staging.bytes(target, durable);
                Capacity.Limit limit = engine.capacity.reached(target, durable, onDisk, staged, size);
                Overflow overflow = target.policy.limits().overflow();
                if (limit != null && overflow == Overflow.DROP) {
                    dropping = dropping == null ? new ArrayList<>() : dropping;
                    dropping.add(new Obstacle(target, limit));
                } else if (limit != null && (mayWait || overflow == Overflow.FAIL)) {
                    return new Admission(new Obstacle(target, limit), List.of());
                }
            }
        }
        return dropping == null ? UNHINDERED : new Admission(null, dropping);
    }

    /** Stores the message wherever it is not dropped, and returns whether any of that is durable. */
    boolean store(Depot depot, List<Copy> copies, Depot.Consignor by, @Nullable Staging staging) {
        List<Copy> accepted = copies;
        if (!dropping.isEmpty()) {
            for (Obstacle full : dropping) {
                Reason why = full.limit() == Capacity.Limit.MEMORY ? Reason.DROPPED_MEMORY : Reason.OVER_LIMIT;
                depot.discard(
                        copies.get(0).message(), by, why, full.target().backlog.id(), null);
            }
            List<Dispatcher> full = dropping.stream().map(Obstacle::target).toList();
            accepted = copies.stream()
                    .map(copy -> copy.without(full))
                    .filter(copy -> !copy.targets().isEmpty())
                    .toList();
        }
        depot.store(accepted, by, staging);
        boolean durable = false;
        for (Copy copy : accepted) {
            durable |= copy.isDurable();
        }
        return durable;
    }
}
