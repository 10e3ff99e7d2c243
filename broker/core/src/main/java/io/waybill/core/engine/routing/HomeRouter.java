package io.waybill.core.engine.routing;

import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.queue.Group;
import io.waybill.core.engine.runtime.Journal;
import io.waybill.core.home.HomeChoice;
import io.waybill.core.home.HomeReport;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.state.BacklogKind;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Says where a message waits on this broker when its queue has a home.
 *
 * <p>With one home that is a remote queue point named after it. A queue whose groups several homes share has one outbox,
 * from which each bridge takes its peer's groups, so that no message has to move when the list changes. So has a queue whose
 * homes were replaced or removed, until its groups are handed over.
 */
public final class HomeRouter implements Dispatchers.Observer {
    /** A remote queue point, or an outbox. */
    public static final class Point {
        public final Dispatcher holder;

        /** Transactions up to this one may have sent it a group that now goes elsewhere. */
        private long detouredUntil;

        private Point(Dispatcher holder) {
            this.holder = holder;
        }

        public Destination queue() {
            return SystemQueues.governing(holder.destination());
        }
    }

    private final BrokerState state;
    private final Journal journal;
    private final RoutingRules rules;

    /** By queue. Its outbox comes last, since what a point has of a group is newer. */
    private final Map<Destination, List<Point>> points = new LinkedHashMap<>();

    private final Set<Point> detoured = new LinkedHashSet<>();
    private @Nullable HomeReport own;
    private Predicate<String> reports = home -> true;
    private long changedAt;

    HomeRouter(BrokerState state, Journal journal, RoutingRules rules) {
        this.state = state;
        this.journal = journal;
        this.rules = rules;
    }

    /** Until the first call, this broker accepts no group as a home. Only a home that reports can be served from an outbox. */
    public void follow(HomeReport report, Predicate<String> homesThatReport) {
        reports = homesThatReport;
        boolean listsChanged = own == null || !own.history().equals(report.history());
        own = report;
        changedAt = journal.nextSequence();
        if (listsChanged) {
            points.values().forEach(HomeRouter::judgeAfresh);
        }
    }

    /** What a bridge may take depends on the lists, so it must not act on what it found before. */
    private static void judgeAfresh(List<Point> its) {
        for (Point point : its) {
            List.copyOf(point.holder.consumers().all()).forEach(point.holder::judgeAfresh);
        }
    }

    /** Whether the queue's groups are shared among homes, or have been until lately. */
    public boolean isShared(Destination queue) {
        List<String> homes = rules.of(queue).homes();
        return homes.size() > 1
                || isSharedByItsLists(queue)
                || (!homes.isEmpty() && hasOutbox(queue) && reports.test(homes.get(0)));
    }

    /** The same, but an outbox that it still has does not count. */
    public boolean isSharedByItsLists(Destination queue) {
        List<String> homes = rules.of(queue).homes();
        return homes.size() > 1 || (own == null ? homes.contains(rules.brokerName()) : isHandedOver(queue));
    }

    private boolean isHandedOver(Destination queue) {
        return own != null
                && !own.history().isSettled()
                && queue.kind() == Destination.Kind.QUEUE
                && own.history().handsOver(queue.name());
    }

    /** Whether a message may have to wait elsewhere, even if the queue has no home any more. */
    public boolean mayDetour(Destination queue) {
        return isHandedOver(queue) || (!points.isEmpty() && hasOutbox(queue));
    }

    public List<String> homesOf(Destination queue) {
        return rules.of(queue).homes();
    }

    private boolean hasOutbox(Destination queue) {
        return existingOutbox(queue) != null;
    }

    private @Nullable Destination existingOutbox(Destination queue) {
        List<Point> its = points.get(queue);
        Destination last = its == null ? null : its.get(its.size() - 1).holder.destination();
        return last != null && SystemQueues.isOutbox(last) ? last : null;
    }

    /** Whether this broker is the home of that group of a shared queue, and has taken it over. */
    public boolean accepts(Destination queue, long groupKey) {
        List<String> homes = rules.of(queue).homes();
        return own != null
                && (own.history().isSettled()
                        ? homes.isEmpty() || HomeChoice.allows(homes, groupKey, own.broker())
                        : own.obstacleTo(queue.name(), groupKey) == null);
    }

    /** The queue itself, its outbox or its remote queue point. */
    public Destination targetOf(Destination queue, long groupKey) {
        if (isShared(queue)) {
            return accepts(queue, groupKey)
                    ? queue
                    : Objects.requireNonNullElseGet(existingOutbox(queue), () -> SystemQueues.outbox(queue));
        }
        List<String> homes = rules.of(queue).homes();
        return homes.isEmpty() || homes.contains(rules.brokerName())
                ? queue
                : SystemQueues.remotePoint(queue, homes.get(0));
    }

    /** As {@link #targetOf}, but a message follows the earlier ones of its group that still wait elsewhere. */
    public Destination holderOf(Destination queue, long groupKey) {
        Destination target = targetOf(queue, groupKey);

        if (groupKey == Entry.UNGROUPED && rules.of(queue).homes().size() > 1) {
            return target;
        }
        for (Point point : pointsOf(queue)) {
            Destination holder = point.holder.destination();
            if (!holder.equals(target)
                    && (SystemQueues.isOutbox(holder) || isShared(queue))
                    && mayHave(point, groupKey)) {
                detouredTo(point.holder);
                return holder;
            }
        }
        return target;
    }

    /** It has got a message that may belong elsewhere. Nothing happens unless it is a point. */
    public void detouredTo(Dispatcher holder) {
        for (Point point : pointsOf(SystemQueues.governing(holder.destination()))) {
            if (point.holder == holder) {
                point.detouredUntil = Long.MAX_VALUE;
                detoured.add(point);
            }
        }
    }

    private boolean mayHave(Point point, long groupKey) {
        Group group = point.holder.groups().find(groupKey);
        return (group != null && (group.head() != Entries.NONE || (group.isNamed() && group.unsettled() > 0)))
                || point.holder.isLoading()
                || !state.placements().isEmpty()
                || mayBeStaged(point);
    }

    /** Whether an open transaction may have sent it a group that now goes elsewhere. */
    public boolean mayBeStaged(Point point) {
        return point.holder.awaitedCommits() > 0
                && state.transactions().oldest() <= Math.max(changedAt, point.detouredUntil);
    }

    /** Visits the points that have taken a message for another target since the last call. Call it between requests. */
    public void drainDetours(Consumer<Point> visitor) {
        if (!detoured.isEmpty()) {
            for (Point point : detoured) {
                point.detouredUntil = journal.nextSequence();
                visitor.accept(point);
            }
            detoured.clear();
        }
    }

    public List<Point> pointsOf(Destination queue) {
        return points.getOrDefault(queue, List.of());
    }

    public List<Point> points() {
        return points.values().stream().flatMap(List::stream).toList();
    }

    @Override
    public void policyChanged(Dispatcher backlog) {
        if (backlog.backlog().kind() == BacklogKind.QUEUE) {
            backlog.setHasSeveralHomes(!backlog.destination().isTemporary()
                    && rules.of(backlog.destination()).homes().size() > 1);
        }
    }

    @Override
    public void added(Dispatcher backlog) {
        policyChanged(backlog);
        if (backlog.backlog().kind() == BacklogKind.REMOTE_POINT) {
            var point = new Point(backlog);
            List<Point> its = points.computeIfAbsent(point.queue(), unused -> new ArrayList<>(1));
            its.add(SystemQueues.isOutbox(backlog.destination()) ? its.size() : 0, point);
            judgeAfresh(its);
        }
    }

    @Override
    public void removing(Dispatcher backlog) {
        if (backlog.backlog().kind() == BacklogKind.REMOTE_POINT) {
            points.computeIfPresent(SystemQueues.governing(backlog.destination()), (queue, its) -> {
                its.removeIf(point -> point.holder == backlog);
                judgeAfresh(its);
                return its.isEmpty() ? null : its;
            });
        }
    }
}
