package io.waybill.server.cli.migrate;

import io.waybill.core.message.SystemQueues;
import io.waybill.openwire.session.MigrationImport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.filter.DestinationFilter;
import org.jspecify.annotations.Nullable;

/** One run: finds what Classic has, and drains or counts each chosen source in turn. */
public final class Migration {

    static final String CLASSIC = "Classic";
    /** The same on every run, as that on Waybill is, so that two runs cannot overlap. */
    static final String CLIENT_ID = "waybill-migrate-from";
    /** The second round finds what expired into a dead-letter queue during the first, and the third proves the end. */
    private static final int MAX_ROUNDS = 3;

    private static final String BRIDGE_SUBSCRIPTION = "NC-DS_";

    private static final MigrationSource SCHEDULE = MigrationSource.queue(SystemQueues.SCHEDULE.name());

    private final BrokerLogin from;
    private final MigrationScope scope;
    private final MigrationReport report;

    private boolean advised;
    private List<MigrationSource> subscriptions = List.of();

    /** The report grows as the work goes on, so it also says how far a failed run came. */
    public Migration(BrokerLogin from, MigrationScope scope, MigrationReport report) {
        this.from = from;
        this.scope = scope;
        this.report = report;
    }

    /** {@code progress} is given a source's row after each of its batches. */
    public void moveTo(BrokerLogin to, Consumer<MigrationReport.Row> progress)
            throws MigrationException, InterruptedException {
        try (MigrationConnection classic = openClassic();
                MigrationConnection waybill = openWaybill(to)) {
            notePrepared(classic);
            seeToSchedule(classic, waybill, progress);
            List<MigrationSource> active;
            int round = 0;
            do {
                active = moveRound(classic, waybill, progress);
            } while (!active.isEmpty() && ++round < MAX_ROUNDS);
            active.forEach(source -> report.leave(source, "messages keep arriving; stop its producers"));
            noteUnchosen(classic);
        }
    }

    /** Counts what {@link #moveTo} would move. */
    public void count() throws MigrationException, InterruptedException {
        try (MigrationConnection classic = openClassic()) {
            notePrepared(classic);
            seeToSchedule(classic, null, row -> {});
            for (MigrationSource source : sources(classic)) {
                attempt(classic, source, wire -> {
                    int count = MessageCounter.of(wire, source);
                    report.add(source, count, count >= MessageCounter.EXACT_BELOW);
                });
            }
            noteUnchosen(classic);
        }
    }

    /** Makes sure that the broker is Waybill and accepts the login. */
    public void check(BrokerLogin to) throws MigrationException {
        openWaybill(to).close();
    }

    private MigrationConnection openWaybill(BrokerLogin to) throws MigrationException {
        MigrationConnection waybill = MigrationConnection.open("Waybill", to, MigrationImport.MIGRATION, null);
        if (!waybill.isWaybill()) {
            waybill.close();
            throw new MigrationException("the broker at " + to + " is not Waybill");
        }
        try {
            waybill.announce(Map.of(MigrationImport.KEEPS_USER_IDS, true));
        } catch (MigrationException.Refused e) {
            report.notes()
                    .add(
                            "Moved messages get " + Objects.requireNonNullElse(to.user(), "this command's user")
                                    + " as their JMSXUserID. To keep their own, name one of that user's groups in Waybill's security.relay.");
        } catch (MigrationException e) {
            waybill.close();
            throw e;
        }
        return waybill;
    }

    private MigrationConnection openClassic() throws MigrationException {
        MigrationConnection classic = MigrationConnection.open(CLASSIC, from, CLIENT_ID, null);
        try {
            if (classic.isWaybill()) {
                throw new MigrationException("the broker at " + from + " is Waybill, not ActiveMQ Classic");
            }
            advised = new SourceDiscovery(classic).isAdvised();
            if (!advised && !scope.namesEachQueue()) {
                throw new MigrationException("Classic does not list its queues, because its advisories are off or this"
                        + " user may not read them; name each queue with --queue");
            }
            findSubscriptions();
            return classic;
        } catch (MigrationException e) {
            classic.close();
            throw e;
        }
    }

    private void findSubscriptions() throws MigrationException {
        List<MigrationSource> listed = SourceDiscovery.subscriptions(from);
        if (listed == null) {
            String unknown = "This Classic does not list its durable subscriptions, so none can be moved.";
            if (scope.wantsSubscriptions()) {
                throw new MigrationException(unknown);
            }
            report.remains().add(unknown);
            return;
        }
        subscriptions = listed;
        for (String name : scope.subscriptions()) {
            if (listed.stream().noneMatch(source -> source.label().equals(name))) {
                throw new MigrationException(
                        "Classic has no durable subscription '" + name + "'; --dry-run lists them");
            }
        }
    }

    private boolean isChosen(MigrationSource subscription) {
        return scope.includes(subscription) && !isOfBridge(subscription);
    }

    /** It holds messages for another broker, which only that bridge can deliver. */
    private static boolean isOfBridge(MigrationSource subscription) {
        return Objects.requireNonNullElse(subscription.name(), "").startsWith(BRIDGE_SUBSCRIPTION);
    }

    /** The chosen sources that can be moved now. The others get their reason in the report. */
    private List<MigrationSource> sources(MigrationConnection classic) throws MigrationException {
        SourceDiscovery discovery = new SourceDiscovery(classic);
        List<MigrationSource> queues = (advised ? discovery.queues() : scope.queues())
                .stream()
                        .distinct()
                        .sorted()
                        .map(MigrationSource::queue)
                        .filter(scope::includes)
                        .toList();
        for (String pattern : scope.queues()) {
            if (queues.stream().noneMatch(queue -> MigrationScope.matches(pattern, queue))) {
                throw new MigrationException("Classic has no queue '" + pattern + "'; --dry-run lists them");
            }
        }
        List<ConsumerInfo> consumers = advised ? discovery.queueConsumers() : List.of();
        List<MigrationSource> free = new ArrayList<>();
        for (MigrationSource queue : queues) {
            // A consumer holds messages that Classic would not hand out, and would take others out of their order.
            report.leave(
                    queue,
                    consumers.stream()
                            .filter(consumer -> DestinationFilter.parseFilter(consumer.getDestination())
                                    .matches(queue.address()))
                            .findFirst()
                            .map(Migration::inTheWay)
                            .orElse(null));
            if (report.of(queue).left() == null) {
                free.add(queue);
            }
        }
        subscriptions.stream().filter(this::isChosen).forEach(free::add);
        return free;
    }

    private static String inTheWay(ConsumerInfo consumer) {
        return consumer.isNetworkSubscription()
                ? "a network bridge consumes from it; stop the bridge"
                : "it has the consumer " + consumer.getConsumerId() + "; stop its consumers";
    }

    /** Returns the sources that had messages. */
    private List<MigrationSource> moveRound(
            MigrationConnection classic, MigrationConnection waybill, Consumer<MigrationReport.Row> progress)
            throws MigrationException, InterruptedException {
        List<MigrationSource> active = new ArrayList<>();
        for (MigrationSource source : sources(classic)) {
            long before = report.of(source).messages();
            attempt(classic, source, wire -> {
                waybill.announce(placement(source));
                new SourceDrainer(wire, waybill, source, batch -> {
                            report.add(source, batch, false);
                            progress.accept(report.of(source));
                        })
                        .run();
            });
            if (report.of(source).messages() > before && report.of(source).left() == null) {
                active.add(source);
            }
        }
        return active;
    }

    private interface SourceStep {
        void on(MigrationConnection classic) throws MigrationException, InterruptedException;
    }

    /** A refusal leaves this source where it is, and the run goes on with the next. */
    private void attempt(MigrationConnection classic, MigrationSource source, SourceStep work)
            throws MigrationException, InterruptedException {
        report.leave(source, null);
        try {
            String clientId = source.clientId();
            if (clientId == null) {
                work.on(classic);
            } else {
                try (MigrationConnection asOwner = MigrationConnection.open(CLASSIC, from, clientId, null)) {
                    work.on(asOwner);
                }
            }
        } catch (MigrationException.Refused e) {
            report.leave(source, e.getMessage());
        } catch (MigrationException e) {
            report.leave(source, "the run was cut short here");
            throw e;
        }
    }

    private static Map<String, @Nullable Object> placement(MigrationSource source) {
        Map<String, @Nullable Object> backlog = new HashMap<>();
        backlog.put(MigrationImport.DESTINATION, source.destination());
        backlog.put(MigrationImport.CLIENT_ID, source.clientId());
        backlog.put(MigrationImport.NAME, source.name());
        backlog.put(MigrationImport.SELECTOR, source.selector());
        backlog.put(MigrationImport.NO_LOCAL, source.noLocal());
        return backlog;
    }

    /**
     * Moves scheduled messages if they are chosen, and notes those that stay. With no {@code waybill} it only counts.
     * It comes before the queues, so that a job that goes off meanwhile is found in one place or the other.
     */
    private void seeToSchedule(
            MigrationConnection classic, @Nullable MigrationConnection waybill, Consumer<MigrationReport.Row> progress)
            throws MigrationException {
        try {
            ClassicSchedule schedule = new ClassicSchedule(classic);
            int staying = schedule.count();
            boolean wouldMove = staying > 0 && scope.scheduled() && waybill == null;
            if (wouldMove) {
                int movable = new ScheduledJobMover(schedule).count();
                report.add(SCHEDULE, movable, false);
                staying -= movable;
            } else if (staying > 0 && scope.scheduled() && waybill != null) {
                new ScheduledJobMover(schedule).run(waybill, moved -> {
                    report.add(SCHEDULE, moved, false);
                    progress.accept(report.of(SCHEDULE));
                });
                staying = schedule.count();
            }
            if (advised && staying == 0 && !wouldMove && schedule.hasAny()) {
                report.remains()
                        .add("Scheduled messages stay on Classic that it does not show, because their time to live has"
                                + " passed since they were sent. Run this again once they are due.");
            }
            if (staying > 0) {
                report.remains()
                        .add("Scheduled messages that stay on Classic: " + staying
                                + ". Run this again once they are due, or "
                                + (scope.scheduled()
                                        ? "remove them there and send them again to Waybill."
                                        : "with --scheduled."));
            }
        } catch (MigrationException.Refused e) {
            report.remains().add("Scheduled messages may stay on Classic: " + e.getMessage());
        }
    }

    /** It too comes before the queues, into which a commit would put its messages. */
    private void notePrepared(MigrationConnection classic) throws MigrationException {
        try {
            int prepared = classic.preparedTransactions();
            if (prepared > 0) {
                report.remains()
                        .add("Prepared XA transactions that stay on Classic: " + prepared
                                + ". Let their transaction manager decide them, and run this again.");
            }
        } catch (MigrationException.Refused e) {
            report.remains().add("Prepared XA transactions may stay on Classic: " + e.getMessage());
        }
    }

    private void noteUnchosen(MigrationConnection classic) throws MigrationException, InterruptedException {
        for (MigrationSource subscription : subscriptions) {
            if (isOfBridge(subscription)) {
                leaveUnlessEmpty(classic, subscription, "it belongs to a network bridge; let the bridge deliver it");
            } else if (!isChosen(subscription)) {
                // Even an empty one would miss what is published on Waybill before its subscriber returns.
                report.leave(subscription, "it was not named; use --subscription or --all-subscriptions");
            }
        }
        if (!advised) {
            report.notes().add("Classic has no advisories, so other queues and consumers could not be looked for.");
            return;
        }
        for (String name : new SourceDiscovery(classic).queues()) {
            if (!scope.includes(MigrationSource.queue(name))) {
                leaveUnlessEmpty(classic, MigrationSource.queue(name), "no --queue names it");
            }
        }
    }

    private void leaveUnlessEmpty(MigrationConnection classic, MigrationSource source, String why)
            throws MigrationException, InterruptedException {
        attempt(classic, source, wire -> {
            if (source.isQueue() ? !MessageCounter.isEmpty(wire, source) : MessageCounter.of(wire, source) > 0) {
                report.leave(source, why);
            }
        });
        if (report.of(source).left() == null) {
            report.omit(source);
        }
    }
}
