package io.waybill.core.engine.feature.home;

import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.queue.Group;
import io.waybill.core.engine.routing.HomeRouter;
import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.engine.runtime.Steps;
import io.waybill.core.engine.runtime.WorkBudget;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Moves messages on from a point where they no longer belong: from a shared queue's remote queue point to its outbox, and
 * from an outbox to the queue once this broker has taken their group over, or to the point of a single home that cannot
 * report. It moves only a group's oldest, and only when none of it is out.
 */
final class DetourMover {
    /** How far one point has been looked through. */
    private static final class Pass {
        long next;

        /** The first message that belongs elsewhere and could not move yet. */
        long firstStuck = Long.MAX_VALUE;
    }

    private final EngineRuntime runtime;
    private final Dispatchers dispatchers;
    private final HomeRouter router;
    private final BooleanSupplier isStored;
    private final Map<HomeRouter.Point, Pass> passes = new LinkedHashMap<>();
    private final Set<HomeRouter.Point> due = new LinkedHashSet<>();
    private final Set<HomeRouter.Point> changed = new HashSet<>();
    private final Steps steps;

    /** {@code isStored} says whether the log has the history that the router follows. */
    DetourMover(EngineRuntime runtime, Dispatchers dispatchers, HomeRouter router, BooleanSupplier isStored) {
        this.isStored = isStored;
        this.runtime = runtime;
        this.dispatchers = dispatchers;
        this.router = router;
        steps = new Steps(runtime.work(), this::step);
    }

    /** Any message may belong elsewhere now. A pass that is under way ends first, so that a long one does end. */
    void targetsChanged() {
        for (HomeRouter.Point point : router.points()) {
            changed.add(point);
            lookAt(point);
        }
    }

    void beforeDispatch() {
        router.drainDetours(this::lookAt);
    }

    void endPeriod() {
        passes.forEach((point, pass) -> {
            if (!due.contains(point)) {
                pass.next = changed.remove(point) ? 0 : Math.min(pass.next, pass.firstStuck);
                pass.firstStuck = Long.MAX_VALUE;
                due.add(point);
                steps.soon();
            }
        });
    }

    private void lookAt(HomeRouter.Point point) {
        passes.computeIfAbsent(point, unused -> {
            changed.remove(point);
            return new Pass();
        });
        due.add(point);
        steps.soon();
    }

    private boolean step() {
        HomeRouter.Point point = due.iterator().next();
        Pass pass = Objects.requireNonNull(passes.get(point));
        runtime.work().charge(WorkBudget.READ);
        boolean concerned = dispatchers.includes(point.holder)
                && (SystemQueues.isOutbox(point.holder.destination()) || router.isShared(point.queue()));
        if (!concerned || !advance(point, pass)) {
            due.remove(point);
            if (!concerned || isDone(point, pass)) {
                passes.remove(point);
                changed.remove(point);
            }
        }
        return !due.isEmpty();
    }

    /** Returns whether there is more to look at now. */
    private boolean advance(HomeRouter.Point point, Pass pass) {
        Entries entries = point.holder.backlog().entries();
        Destination queue = point.queue();
        boolean isOutbox = SystemQueues.isOutbox(point.holder.destination());
        for (long until = runtime.work().spent() + WorkBudget.STEP;
                runtime.work().spent() < until; ) {
            long position = entries.firstFrom(pass.next);
            if (position == Entries.NONE || !point.holder.isLinked(position)) {
                return false;
            }
            pass.next = position + 1;
            runtime.work().charge(1);
            Destination target =
                    isOutbox ? router.targetOf(queue, entries.groupKey(position)) : SystemQueues.outbox(queue);
            // A start that found the handover unfinished would move such messages back, behind later ones.
            boolean tooEarly = isOutbox && !target.equals(queue) && !isStored.getAsBoolean();
            if (!target.equals(point.holder.destination()) && (tooEarly || !move(point, position, target))) {
                pass.firstStuck = Math.min(pass.firstStuck, position);
            }
        }
        return true;
    }

    private boolean move(HomeRouter.Point point, long position, Destination target) {
        Group group = point.holder.groups().chainOf(position);
        if (group == null
                || point.holder.isHeldBack(position)
                || (group.isNamed() && (group.head() != position || group.unsettled() > 0))) {
            return false;
        }
        Dispatcher to = dispatchers.queue(target, LogRecord.BROKER);
        if (!hasRoom(to, point.holder.backlog().entries().get(position))) {
            return false;
        }
        runtime.work().charge(2L * WorkBudget.RECORD);
        var moved = new Change.Redriven(point.holder.ref(position), to.backlog().id(), point.queue());
        runtime.journal().write(LogRecord.BROKER, Reason.FORWARDED, moved);
        router.detouredTo(to);
        return true;
    }

    private boolean hasRoom(Dispatcher to, Entry entry) {
        long durable = entry.has(Entry.DURABLE) ? entry.size() : 0;
        return !runtime.capacity().isDiskFullFor(1)
                && runtime.capacity()
                                .blocking(to.backlog(), to.policy().limits(), durable, entry.size() - durable, false)
                        == null;
    }

    /** A point that its queue no longer needs is deleted, once it is empty. */
    private boolean isDone(HomeRouter.Point point, Pass pass) {
        Dispatcher holder = point.holder;
        if (!SystemQueues.isOutbox(holder.destination()) || !router.isSharedByItsLists(point.queue())) {
            boolean empty = holder.backlog().depth() == 0
                    && holder.awaitedCommits() == 0
                    && runtime.state().placements().isEmpty();
            if (empty) {
                holder.retire(Reason.DUE, LogRecord.BROKER);
            }
            return empty;
        }
        return pass.firstStuck == Long.MAX_VALUE
                && !changed.contains(point)
                && !holder.isLoading()
                && !router.mayBeStaged(point)
                && runtime.state().placements().isEmpty();
    }
}
