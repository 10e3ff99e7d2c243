package io.waybill.core.engine;

import com.carrotsearch.hppc.IntObjectHashMap;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.Policies;
import io.waybill.core.port.Selector;
import io.waybill.core.port.Selectors;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Backlogs;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives each backlog its dispatcher, and shares a turn's work among them. */
final class Dispatchers {

    private static final int DISPATCHES_PER_TURN = 8192;
    private static final int DISPATCHES_PER_BACKLOG = 2048;
    private static final int EXPIRIES_PER_TURN = 4096;

    private final Engine engine;
    private final Backlogs backlogs;
    private final Policies policies;
    private final Selectors selectors;
    private final IntObjectHashMap<Dispatcher> byId = new IntObjectHashMap<>();
    private final ArrayDeque<Dispatcher> awake = new ArrayDeque<>();
    private final ArrayDeque<Dispatcher> toExpire = new ArrayDeque<>();
    private @Nullable Dispatcher schedule;

    Dispatchers(Engine engine, Backlogs backlogs, Policies policies, Selectors selectors) {
        this.selectors = selectors;
        this.engine = engine;
        this.backlogs = backlogs;
        this.policies = policies;
    }

    void adoptRecovered() {
        backlogs.all().forEach(this::adopt);
    }

    Dispatcher of(Backlog backlog) {
        return byId.get(backlog.id());
    }

    @Nullable
    Dispatcher existingQueue(Destination queue) {
        List<Backlog> existing = queue.isTopic() ? List.of() : backlogs.of(queue);
        return existing.isEmpty() ? null : of(existing.get(0));
    }

    /** Null until a message has been scheduled. */
    @Nullable
    Dispatcher schedule() {
        return schedule;
    }

    Dispatcher requireQueue(Destination queue) throws Refusal {
        Dispatcher dispatcher = existingQueue(queue);
        if (dispatcher == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, queue + " does not exist");
        }
        return dispatcher;
    }

    /** Null for no selector. */
    @Nullable
    Selector compile(@Nullable String selector) throws Refusal {
        try {
            return selector == null || selector.isBlank() ? null : selectors.compile(selector);
        } catch (IllegalArgumentException e) {
            throw new Refusal(Refusal.Kind.INVALID_SELECTOR, String.valueOf(e.getMessage()));
        }
    }

    /** Queues come into being when they are first used. */
    Dispatcher queue(Destination queue, long actor) {
        Dispatcher existing = existingQueue(queue);
        if (existing != null) {
            return existing;
        }
        Dispatcher created = create(BacklogDefinition.queue(queue), actor);
        engine.catalog.created(queue);
        return created;
    }

    Dispatcher create(BacklogDefinition definition, long actor) {
        int id = backlogs.lastId() + 1;
        engine.journal.write(actor, Reason.REQUESTED, new Change.BacklogCreated(id, definition));
        return adopt(backlogs.get(id));
    }

    /** Nothing of it may be out. */
    void delete(Dispatcher dispatcher, long actor, Reason reason) {
        List.copyOf(dispatcher.roster.all()).forEach(seat -> seat.subscriber.leave(seat));
        engine.gauges.deleted(dispatcher);
        engine.journal.write(actor, reason, new Change.BacklogDeleted(dispatcher.backlog.id()));
        byId.remove(dispatcher.backlog.id());
        engine.wildcards.removed(dispatcher);
        schedule = schedule == dispatcher ? null : schedule;
    }

    private Dispatcher adopt(Backlog backlog) {
        BacklogDefinition definition = backlog.definition();
        Selector filter = definition.selector() == null ? null : selectors.compile(definition.selector());
        boolean isSchedule = definition.destination().equals(SystemQueues.SCHEDULE);
        DestinationPolicy policy =
                isSchedule ? DestinationPolicy.DEFAULT : policies.of(SystemQueues.governing(definition.destination()));
        Dispatcher dispatcher = new Dispatcher(engine, backlog, policy, filter);
        schedule = isSchedule ? dispatcher : schedule;
        backlog.observe(dispatcher);
        byId.put(backlog.id(), dispatcher);
        engine.wildcards.added(dispatcher);
        return dispatcher;
    }

    void wake(Dispatcher dispatcher) {
        dispatcher.awake = true;
        awake.addLast(dispatcher);
    }

    boolean hasWork() {
        return !awake.isEmpty() || !toExpire.isEmpty();
    }

    void dispatch() {
        int budget = DISPATCHES_PER_TURN;
        for (int left = awake.size(); left > 0 && budget > 0; left--) {
            Dispatcher dispatcher = awake.removeFirst();
            dispatcher.awake = false;
            int done = dispatcher.dispatch(DISPATCHES_PER_BACKLOG);
            if (done >= DISPATCHES_PER_BACKLOG) {
                dispatcher.wake();
            }
            budget -= done;
        }
    }

    /** Goes on with the round of expiry that {@link #endPeriod} began. */
    void expire() {
        int budget = EXPIRIES_PER_TURN;
        while (budget > 0 && !toExpire.isEmpty()) {
            Dispatcher dispatcher = toExpire.removeFirst();
            budget -= dispatcher
                    .backlog
                    .entries()
                    .visitExpired(engine.clock.wallMs(), budget, position -> engine.exits.expire(dispatcher, position));
            if (budget <= 0) {
                toExpire.addLast(dispatcher);
            }
        }
    }

    void endPeriod() {
        toExpire.clear();
        List<Subscriber> overdue = new ArrayList<>();
        for (Backlog backlog : backlogs.all()) {
            Dispatcher dispatcher = of(backlog);
            dispatcher.endPeriod(overdue);
            // On a full disk expiry waits, since a dead letter frees nothing and its note takes from the reserve.
            if (backlog.depth() > 0 && dispatcher != schedule && !engine.capacity.isDiskFullFor(1)) {
                toExpire.addLast(dispatcher);
            }
        }
        // Not in the loop, because the end of a connection can delete backlogs.
        overdue.forEach(subscriber -> subscriber.client.timeOut(subscriber));
    }

    void withdrawHorizons() {
        backlogs.all().forEach(backlog -> of(backlog).horizon.withdraw());
    }
}
