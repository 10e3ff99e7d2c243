package io.waybill.core.engine;

import io.waybill.core.policy.BrokerPolicy;
import io.waybill.core.policy.TimeStamping;
import io.waybill.core.port.Clock;
import io.waybill.core.port.CommitLog;
import io.waybill.core.port.SegmentStore;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.BrokerState;
import java.util.Collection;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The broker's single writer. One thread makes every call, on this and on all that it hands out, and follows each run
 * of calls with a {@link #turn}.
 *
 * <p>A request is decided at once and becomes records, which change the state as they are written. What clients are to
 * be told waits at the {@link Gate} until the records it depends on are durable. So a turn costs at most one sync, and
 * one write for each connection, however many requests came before it.
 */
public final class Engine {

    /** How often expiry, checkpoints and the like are looked at. */
    private static final long PERIOD_MS = 250;

    final BrokerState state;
    final Clock clock;
    final Journal journal;
    final Timers timers;
    final Gate gate;
    final Bodies bodies;
    final Capacity capacity;
    final Notices notices;
    final Dispatchers dispatchers;
    final Exits exits;
    final Subscriptions subscriptions;
    final Clients clients;
    final LostConnections lostConnections;
    final Temporaries temporaries;
    final Histories histories;
    final Stalls stalls;
    final Gauges gauges = new Gauges(this);
    final Routes routes;
    final Wildcards wildcards;
    final Catalog catalog;
    final Router router;
    final Depot depot;
    final Scheduler scheduler;
    final Services services;
    final Advisories advisories;
    final Branches branches;
    final Accounts accounts;
    final @Nullable TimeStamping timeStamping;
    final IdleGroups.Total idleGroups = new IdleGroups.Total();

    private final String brokerId;
    private final Operator operator;
    private final Inspector inspector;
    private final SegmentStore store;
    private final ClockWatch clockWatch;
    private boolean checkpointing;
    private boolean stopping;

    private Engine(EngineSettings settings, BrokerState state, CommitLog log, SegmentStore store, Clock clock) {
        this.state = state;
        this.brokerId = state.brokerId().isEmpty() ? settings.newBrokerId() : state.brokerId();
        this.store = store;
        this.clock = clock;
        this.journal = new Journal(state, log, clock);
        this.timers = new Timers(clock);
        this.gate = new Gate(journal, settings.limits().memoryBytes());
        this.bodies = new Bodies(journal, store, settings.limits().memoryBytes(), brokerId);
        this.capacity = new Capacity(state.totals(), settings.limits().diskBytes(), store, journal);
        this.notices = new Notices(settings.warnings(), clock);
        this.clockWatch = new ClockWatch(clock, notices);
        this.dispatchers = new Dispatchers(this, state.backlogs(), settings.policies(), settings.selectors());
        BrokerPolicy policy = settings.policies().broker();
        this.timeStamping = policy.timeStamping();
        this.routes = new Routes(settings);
        this.wildcards = new Wildcards(this);
        this.catalog =
                new Catalog(this, policy.destinations(), settings.limits().backlogs());
        this.router = new Router(this);
        this.depot = new Depot(this);
        this.scheduler = new Scheduler(this, policy.schedules());
        this.services = new Services(this);
        this.advisories = new Advisories(this, settings);
        this.branches = new Branches(this);
        this.accounts = new Accounts(this);
        this.exits = new Exits(this);
        this.subscriptions = new Subscriptions(this);
        this.clients =
                new Clients(this, settings.brokerName(), settings.limits().memoryBytes());
        this.lostConnections = new LostConnections(journal, state.loans(), clock);
        this.temporaries = new Temporaries(this);
        this.histories = new Histories(this);
        this.stalls = new Stalls(this);
        this.operator = new Operator(this);
        this.inspector = new Inspector(this);
    }

    /** Takes over a state that was recovered from the same log and store. */
    public static Engine start(
            EngineSettings settings, BrokerState state, CommitLog log, SegmentStore store, Clock clock) {
        Engine engine = new Engine(settings, state, log, store, clock);
        engine.journal.write(LogRecord.BROKER, Reason.REQUESTED, new Change.BrokerStarted(engine.brokerId));
        engine.dispatchers.adoptRecovered();
        engine.branches.adoptRecovered();
        engine.accounts.adoptRecovered();
        engine.histories.adoptRecovered();
        engine.catalog.adoptRecovered();
        engine.serve(SchedulerManagement.NAME, new SchedulerManagement(engine));
        engine.endPeriod();
        return engine;
    }

    /** The same for the life of the store. */
    public String brokerId() {
        return brokerId;
    }

    public Operator operator() {
        return operator;
    }

    public Inspector inspector() {
        return inspector;
    }

    /** Requests to queues and topics whose names start so, which must be with {@code ActiveMQ.}, go to the service. */
    public void serve(String prefix, Service service) {
        services.add(prefix, service);
    }

    /**
     * Tells of all that is there, and then of each change as it happens. The watcher must not call the engine.
     *
     * @return what stops it
     */
    public Runnable watch(Consumer<Advisory> watcher) {
        return advisories.watch(watcher);
    }

    /** The loans to and from the broker that {@link Demand#account} names so. */
    public Account account(String id) {
        return accounts.of(id);
    }

    /** The accounts that have a loan or a receipt. */
    public Collection<String> accounts() {
        return accounts.inUse();
    }

    public void explainOutages(Outages outages) {
        accounts.outages = outages;
    }

    /** An earlier client with the same connection id is disconnected. */
    public Client connect(ClientInfo info, ClientLink link) throws Refusal {
        if (stopping) {
            link.disconnect("the broker is stopping");
            throw new Refusal(Refusal.Kind.NOT_ALLOWED, "The broker is stopping");
        }
        return clients.connect(info, link);
    }

    /**
     * Does a bounded amount of what is due.
     *
     * @return how many milliseconds may pass before the next turn, if no request or callback comes first
     */
    public long turn() {
        timers.runDue();
        dispatchers.expire();
        scheduler.sendDue();
        clients.regulate();
        dispatchers.dispatch();
        histories.trim();
        // What is ready leaves before the flush, which may sync on this thread.
        gate.release();
        if (journal.msUntilFlush() == 0) {
            journal.flush();
            gate.release();
        }
        bodies.startReads();
        checkpointIfWanted();
        clients.regulate();
        boolean moreNow = dispatchers.hasWork() || histories.hasWork() || gate.hasReady();
        return moreNow ? 0 : Math.min(Math.min(timers.msUntilNext(), scheduler.msUntilDue()), journal.msUntilFlush());
    }

    /**
     * Disconnects every client, without blaming their messages. Turns must go on until {@code stopped} runs, which is
     * when the log has everything and the last answers are out.
     */
    public void stop(Runnable stopped) {
        stopping = true;
        scheduler.stop();
        clients.evictAll(Reason.BROKER_STOPPED, "the broker is stopping");
        dispatchers.withdrawHorizons();
        whenQuiet(stopped);
    }

    private void whenQuiet(Runnable action) {
        if (gate.isEmpty() && journal.isCommitted(journal.lastSequence())) {
            action.run();
        } else {
            journal.flush();
            timers.after(1, () -> whenQuiet(action));
        }
    }

    private void endPeriod() {
        clockWatch.endPeriod();
        clients.evictRevoked();
        lostConnections.endPeriod();
        gate.outbound.endPeriod(clients.all());
        dispatchers.endPeriod();
        histories.endPeriod();
        catalog.removeIdle();
        stalls.endPeriod();
        bodies.evictIfStuck();
        timers.after(PERIOD_MS, this::endPeriod);
    }

    private void checkpointIfWanted() {
        if (!checkpointing && store.wantsCheckpoint(state.totals().entries(), state.keptBytes())) {
            checkpointing = true;
            journal.flush();
            store.checkpoint(state.snapshot(), () -> {
                state.releaseSnapshot();
                checkpointing = false;
            });
        }
    }
}
