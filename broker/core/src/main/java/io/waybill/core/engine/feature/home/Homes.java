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
import io.waybill.core.home.Leftovers;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.policy.HomeMap;
import io.waybill.core.policy.Policies;
import io.waybill.core.state.Transfer;
import io.waybill.core.status.HomesStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This broker's part in sharing queues among homes: it stores its {@link HomeHistory}, keeps its {@link HomeReport} up to
 * date, and ends a handover when all have answered. The bridges carry the reports.
 */
public final class Homes implements EngineListener {
    public static final String TABLE = "Homes";
    private static final String HISTORY_ROW = "history";
    private static final String FIRST_ROW = "first";
    private static final String REPORTERS_ROW = "reporters";
    private static final int MAX_FORMER_REPORTERS = 1024;

    private final EngineRuntime runtime;
    private final Dispatchers dispatchers;
    private final HomeRouter router;
    private final Policies policies;
    private final String brokerName;
    private final Table table;
    private final DetourMover mover;

    /** The newest report of each neighbour that has a link, whichever epoch it had heard of. */
    private final Map<String, HomeReport> heard = new HashMap<>();

    /** The homes that have ever reported to this broker, and so can be waited for. The oldest is first. */
    private final Set<String> reporters = new LinkedHashSet<>();

    private final List<Runnable> afterLoading = new ArrayList<>();
    private boolean reportersAreStored = true;
    /** Counts the times that what was published has been taken back. */
    private long withdrawals;

    private HomeMap first = HomeMap.NONE;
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
        mover = new DetourMover(
                runtime, dispatchers, router, () -> own != null && own.history().equals(stored));
    }

    public void adoptRecovered() {
        if (dispatchers.existingQueue(SystemQueues.table(TABLE)) == null) {
            first = policies.homes();
            begin(stored);
            return;
        }
        table.scan("", null, Table.MAX_ROWS_READ, (rows, damage) -> {
            if (damage != null) {
                runtime.warnings()
                        .warn(damage.getMessage() + ". The broker asks all homes again which groups they have.");
            }
            for (Table.Row row : rows) {
                if (row.key().equals(HISTORY_ROW)) {
                    stored = HomeFormat.history(row.value());
                } else if (row.key().equals(FIRST_ROW)) {
                    first = HomeFormat.map(row.value());
                } else if (row.key().equals(REPORTERS_ROW)) {
                    reporters.addAll(HomeFormat.names(row.value()));
                }
            }
            begin(stored);
            afterLoading.forEach(Runnable::run);
            afterLoading.clear();
        });
    }

    /** Until then it cannot know that a queue had another home before the start, so it should be sent nothing. */
    public void whenLoaded(Runnable action) {
        if (own == null) {
            afterLoading.add(action);
        } else {
            action.run();
        }
    }

    /** It must be called as soon as the policies have changed, before the next message is routed. */
    public void reload() {
        if (own != null && !own.history().current().equals(policies.homes())) {
            begin(canStore() ? own.history() : stored);
        }
    }

    private void begin(HomeHistory before) {
        long epoch = Math.max(runtime.journal().nextSequence(), own == null ? 0 : own.epoch() + 1);
        HomeHistory history = before.changedTo(policies.homes()).withoutSilentHomes(this::reports);
        HomeReport report = new HomeReport(brokerName, epoch, first, history, null, Map.of());
        recount(report);
        // With a point, it must first be seen that nothing is on its way to a former home.
        if (router.points().isEmpty()) {
            endIfAnswered();
        }
    }

    private void recount(HomeReport report) {
        long mine = ++withdrawals;
        offered = null;
        published = null;
        count = new LeftoverCount(runtime, dispatchers, router, report, askers(), leftovers -> {
            if (own != null && withdrawals == mine && count != null) {
                update(own.with(leftovers));
            }
        });
        update(report.with((Leftovers) null));
    }

    /** The neighbours that have replaced a queue's homes, and wait to hear what this broker has of it. */
    private List<HomeHistory> askers() {
        return heard.values().stream()
                .map(HomeReport::history)
                .filter(HomeHistory::replacesAnyHomes)
                .toList();
    }

    private void endIfAnswered() {
        HomeReport report = own;
        if (report == null || count == null) {
            return;
        }
        if (report.handovers().stream()
                        .allMatch(queues -> report.obstaclesToEnding(queues).isEmpty())
                && (report.history().isSettled() || router.points().stream().noneMatch(this::leadsToAFormerHome))) {
            count = askers().isEmpty() ? null : count;
            update(count == null ? report.settled().with(Leftovers.NONE) : report.settled());
        }
    }

    /** Such messages come back, and go to their new home first. */
    private boolean leadsToAFormerHome(HomeRouter.Point point) {
        Destination queue = point.queue();
        return own != null
                && own.history().handsOver(queue.name())
                && (!SystemQueues.isOutbox(point.holder.destination())
                        || !own.homesOf(queue.name())
                                .containsAll(peersAwaitedBy(point.holder).toList()));
    }

    private Stream<String> peersAwaitedBy(Dispatcher holder) {
        return holder.holds().holders().stream()
                .flatMap(id -> runtime.state().outbound().of(id).stream().findFirst().stream())
                .map(Transfer::peer);
    }

    private void update(HomeReport report) {
        HomeReport before = own;
        own = report;
        if (before == null || !before.acceptsAs(report)) {
            router.follow(report, this::reports);
            mover.targetsChanged();
        }
    }

    private boolean reports(String home) {
        return home.equals(brokerName) || reporters.contains(home);
    }

    private void noteReporters() {
        for (String name : heard.keySet()) {
            if (own != null && !reports(name) && own.history().current().names(name) && !isEmptyingAnOutboxFor(name)) {
                reporters.add(name);
                reportersAreStored = false;
                List<String> former = reporters.stream()
                        .filter(each -> !policies.homes().names(each))
                        .toList();
                former.stream()
                        .limit(Math.max(0, former.size() - MAX_FORMER_REPORTERS))
                        .forEach(reporters::remove);
            }
        }
    }

    /** That must end before the home counts as one that reports, or a group would be on both ways to it. */
    private boolean isEmptyingAnOutboxFor(String home) {
        return router.points().stream()
                .anyMatch(point -> SystemQueues.isOutbox(point.holder.destination())
                        && !router.isShared(point.queue())
                        && policies.homes().homesOf(point.queue().name()).contains(home));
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
        noteReporters();
        endIfAnswered();
        HomeReport report = own;
        storeReporters();
        if (report != null && !Objects.equals(offered, report) && store(report.history())) {
            offered = report;
            // Others act on what it says, so no crash may take that back.
            long mine = withdrawals;
            table.whenSafe(() -> published = withdrawals == mine ? report : published);
        }
    }

    /** Not while a cluster has a node of the first release, which knows no tables. */
    private boolean canStore() {
        return !runtime.capacity().keepsFirstFormat();
    }

    private boolean store(HomeHistory history) {
        if (!Objects.equals(stored, history)
                && (!stored.equals(HomeHistory.NONE) || put(FIRST_ROW, HomeFormat.encode(first)))
                && put(HISTORY_ROW, HomeFormat.encode(history))) {
            stored = history;
        }
        return Objects.equals(stored, history);
    }

    private void storeReporters() {
        reportersAreStored = reportersAreStored || put(REPORTERS_ROW, HomeFormat.encode(reporters));
    }

    private boolean put(String row, byte[] value) {
        try {
            runtime.capacity().checkSecondFormat("share a queue among homes");
            table.putToDrain(row, value, null);
            return true;
        } catch (Refusal notYet) {
            return false;
        }
    }

    /** Its report as it is now, which may not be on disk. It is null until its history is read. */
    public @Nullable HomeReport own() {
        return own;
    }

    /** What the neighbours may be told, or null if there is nothing yet. It is another object after each change. */
    public @Nullable HomeReport report() {
        return published;
    }

    /** {@code heardEpoch} is the epoch of this broker's that the neighbour knew of when it sent its report. */
    public void heard(HomeReport report, long heardEpoch) {
        HomeReport before = heard.get(report.broker());
        if (before != null && before.epoch() > report.epoch()) {
            // Another link to that broker has been quicker.
            return;
        }
        heard.put(report.broker(), report);
        if (own == null) {
            return;
        }
        if ((before == null || before.epoch() != report.epoch())
                && report.history().replacesAnyHomes()) {
            // It may have sent more since the last count. From now on it is refused.
            recount(own);
        }
        noteReporters();
        if (own.epoch() == heardEpoch && !own.history().isSettled()) {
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

    /** Whether neither this broker nor that neighbour gives any queue a home, which spares a bridge the checks. */
    public boolean isUnusedWith(String peer) {
        return policies.homes().rules().isEmpty() && !heard.containsKey(peer);
    }

    public boolean isShared(Destination queue) {
        return router.isShared(queue);
    }

    /** Refuses a message that another broker has sent here as its home, unless both give its group to this one. */
    public void checkAccepts(Message message, String sender, boolean senderCanReport) throws Refusal {
        Destination queue = message.destination();
        if (!accepts(queue, HomeChoice.groupKeyOf(message), heard.get(sender), senderCanReport)) {
            throw new Refusal(
                    Refusal.Kind.NOT_ALLOWED,
                    "It is not, or not yet, the home of a group of " + queue + "; its homes for that queue are "
                            + policies.homes().homesOf(queue.name()));
        }
    }

    private boolean accepts(Destination queue, long groupKey, @Nullable HomeReport sender, boolean senderCanReport) {
        String name = queue.name();
        if (sender != null
                && sender.history().replacesHomesOf(name)
                && sender.history().names(brokerName, name)
                && !HomeChoice.allows(sender.homesOf(name), groupKey, brokerName)) {
            return false;
        }
        List<String> homes = router.homesOf(queue);
        if (router.accepts(queue, groupKey)) {
            return !homes.isEmpty() || sender == null || sender.homesOf(name).size() < 2;
        }
        if (own != null
                && sender != null
                && !router.isShared(queue)
                && own.hasAlwaysDifferedFrom(sender, map -> map.homesOf(name))) {
            return true;
        }
        // An earlier release, or a broker that only passes the message on, would never take it elsewhere.
        boolean senderWillLearn = senderCanReport
                && (sender == null || sender.history().names(brokerName, name) || router.isShared(queue));
        return homes.size() < 2 && !homes.contains(brokerName) && !senderWillLearn;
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
                        .flatMap(this::peersAwaitedBy)
                        .distinct()
                        .toList(),
                explanations().disagreementsOn(queue),
                report == null
                        ? List.of()
                        : HomeExplanations.handoverOf(
                                report, queue, router.pointsOf(queue).stream().anyMatch(this::leadsToAFormerHome)));
    }

    /** What an operator is told. */
    public HomeExplanations explanations() {
        return new HomeExplanations(brokerName, policies.homes(), own, heard);
    }
}
