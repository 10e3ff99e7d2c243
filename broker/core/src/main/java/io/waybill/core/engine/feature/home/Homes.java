package io.waybill.core.engine.feature.home;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Table;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.routing.HomeRouter;
import io.waybill.core.engine.runtime.EngineListener;
import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.home.HomeChoice;
import io.waybill.core.home.HomeFormat;
import io.waybill.core.home.HomeHistory;
import io.waybill.core.home.HomeReport;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.policy.Policies;
import io.waybill.core.state.Transfer;
import io.waybill.core.status.HomesStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This broker's part in sharing queues among homes: it stores its {@link HomeHistory}, keeps its {@link HomeReport} up to
 * date, and ends a handover when all have answered. The bridges carry the reports.
 */
public final class Homes implements EngineListener {
    public static final String TABLE = "Homes";
    private static final String ROW = "history";

    private final EngineRuntime runtime;
    private final Dispatchers dispatchers;
    private final HomeRouter router;
    private final Policies policies;
    private final String brokerName;
    private final Table table;
    private final DetourMover mover;

    /** The newest report of each neighbour that has a link, whichever epoch it had heard of. */
    private final Map<String, HomeReport> heard = new HashMap<>();

    private HomeHistory stored = HomeHistory.NONE;
    private @Nullable HomeReport own;
    private @Nullable HomeReport offered;
    private @Nullable HomeReport published;
    private @Nullable LeftoverCount count;

    public Homes(
            EngineRuntime runtime,
            Dispatchers dispatchers,
            HomeRouter router,
            Policies policies,
            String brokerName,
            Table table) {
        this.runtime = runtime;
        this.dispatchers = dispatchers;
        this.router = router;
        this.policies = policies;
        this.brokerName = brokerName;
        this.table = table;
        mover = new DetourMover(runtime, dispatchers, router);
    }

    public void adoptRecovered() {
        if (dispatchers.existingQueue(SystemQueues.table(TABLE)) == null) {
            begin(stored);
            return;
        }
        table.get(ROW, (rows, damage) -> {
            if (damage != null) {
                runtime.warnings()
                        .warn(damage.getMessage() + ". The broker asks all homes again which groups they have.");
            }
            stored = rows.isEmpty() ? stored : HomeFormat.history(rows.get(0).value());
            begin(stored);
        });
    }

    /** It must be called as soon as the policies have changed, before the next message is routed. */
    public void reload() {
        if (own != null && !own.history().current().equals(policies.homes())) {
            begin(own.history());
        }
    }

    private void begin(HomeHistory before) {
        long epoch = Math.max(runtime.journal().nextSequence(), own == null ? 0 : own.epoch() + 1);
        var report = new HomeReport(brokerName, epoch, before.changedTo(policies.homes()), null, Map.of());
        count = new LeftoverCount(runtime, dispatchers, router, report, leftovers -> {
            if (own != null && own.epoch() == epoch && count != null) {
                update(own.with(leftovers));
            }
        });
        update(report);
    }

    private void update(HomeReport next) {
        HomeReport report = next;
        if (next.handovers().stream()
                .allMatch(queues -> next.obstaclesToEnding(queues).isEmpty())) {
            report = next.settled();
            count = null;
        }
        HomeReport before = own;
        own = report;
        if (before == null || !before.acceptsAs(report)) {
            router.follow(report);
            mover.targetsChanged();
        }
    }

    @Override
    public void beforeDispatch() {
        mover.beforeDispatch();
    }

    @Override
    public void endPeriod() {
        mover.endPeriod();
        if (count != null) {
            count.endPeriod();
        }
        HomeReport report = own;
        if (report != null && !Objects.equals(offered, report) && store(report.history())) {
            offered = report;
            // Others act on what it says, so no crash may take that back.
            table.whenSafe(() -> published = report);
        }
    }

    /** Returns false while a cluster has a node of the first release, which knows no tables. */
    private boolean store(HomeHistory history) {
        try {
            if (!Objects.equals(stored, history)) {
                runtime.capacity().checkSecondFormat("share a queue among homes");
                table.putToDrain(ROW, HomeFormat.encode(history), null);
                stored = history;
            }
            return true;
        } catch (Refusal notYet) {
            return false;
        }
    }

    /** What the neighbours may be told, or null if there is nothing yet. It is another object after each change. */
    public @Nullable HomeReport report() {
        return published;
    }

    /** {@code heardEpoch} is the epoch of this broker's that the neighbour knew of when it sent its report. */
    public void heard(HomeReport report, long heardEpoch) {
        heard.put(report.broker(), report);
        if (own != null && own.epoch() == heardEpoch && !own.history().isSettled()) {
            update(own.withAnswer(report));
        }
    }

    /** No link leads to that broker any more. What it has answered stands. */
    public void unlinked(String broker) {
        heard.remove(broker);
    }

    /** Whether a handover waits for that other broker. */
    public boolean awaits(String home) {
        HomeReport report = own;
        return report != null
                && !home.equals(brokerName)
                && report.handovers().stream()
                        .flatMap(queues -> report.obstaclesToEnding(queues).stream())
                        .anyMatch(obstacle -> obstacle.broker().equals(home));
    }

    /** Goes on with the handover without that home. Returns false if nothing waits to hear from it. */
    public boolean giveUp(String home) {
        if (own == null || !awaits(home)) {
            return false;
        }
        update(own.with(own.history().without(home)));
        return true;
    }

    /** Whether no queue has a home, which spares a bridge the checks. */
    public boolean isUnused() {
        return policies.homes().rules().isEmpty();
    }

    public boolean isShared(Destination queue) {
        return router.isShared(queue);
    }

    /** Refuses a message that another broker has sent here as its home, unless this broker has taken its group over. */
    public void checkAccepts(Message message) throws Refusal {
        Destination queue = message.destination();
        if (router.isShared(queue) && !router.accepts(queue, HomeChoice.groupKeyOf(message))) {
            throw new Refusal(
                    Refusal.Kind.NOT_ALLOWED,
                    "It is not, or not yet, the home of a group of " + queue + "; its homes for that queue are "
                            + policies.homes().homesOf(queue.name()));
        }
    }

    /** How many messages wait for other homes. */
    public long waitingCount() {
        return router.points().stream()
                .mapToLong(point -> point.holder.backlog().depth())
                .sum();
    }

    public HomesStatus statusOf(Destination queue) {
        Dispatcher here = dispatchers.existingQueue(queue);
        int transferred = here == null ? 0 : here.holds().awayCount();
        // A handover has not ended until that is on disk.
        HomeReport report = own != null && own.history().isSettled() && published != null ? published : own;
        return new HomesStatus(
                policies.homes().homesOf(queue.name()),
                here == null ? 0 : here.depthHere(),
                here == null ? 0 : here.unsettled() - transferred,
                here == null ? 0 : here.applicationCount(),
                router.pointsOf(queue).stream()
                        .mapToLong(point -> point.holder.depthHere())
                        .sum(),
                transferred,
                Stream.concat(
                                Stream.ofNullable(here),
                                router.pointsOf(queue).stream().map(point -> point.holder))
                        .flatMap(holder -> holder.holds().holders().stream())
                        .flatMap(id -> runtime.state().outbound().of(id).stream().findFirst().stream())
                        .map(Transfer::peer)
                        .distinct()
                        .toList(),
                explanations().disagreementsOn(queue),
                report == null ? List.of() : HomeExplanations.handoverOf(report, queue));
    }

    /** What an operator is told. */
    public HomeExplanations explanations() {
        return new HomeExplanations(brokerName, policies.homes(), own, heard);
    }
}
