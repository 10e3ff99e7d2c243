package io.waybill.simulation.process;

import io.waybill.core.engine.Engine;
import io.waybill.core.port.CommitLog;
import io.waybill.core.port.SegmentStore;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Snapshot;
import io.waybill.simulation.disk.DiskFullException;
import io.waybill.simulation.disk.DiskInterceptor;
import io.waybill.simulation.process.SimulatedThreads.Worker;
import io.waybill.simulation.seed.CoverageEvent;
import io.waybill.simulation.seed.SeededRandom;
import io.waybill.store.FileNames;
import io.waybill.store.LocalStore;
import io.waybill.store.StoreEnvironment;
import io.waybill.store.StoreFailure;
import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** The real engine and store, wired as the server wires them. Any method that runs them may throw {@link Crash}. */
public final class BrokerProcess implements DiskInterceptor {

    private static final long SLOW_SYNC_NS = 5_000_000;
    private static final int MAX_STEPS_WHILE_PREEMPTED = 12;
    private static final int ODDS_OF_FOLLOWING = 4;

    private final SimulatedMachine machine;
    private final SeededRandom random;
    private final Supplier<FaultRates> faults;
    private final Runnable othersStep;
    private final SimulatedThreads threads = new SimulatedThreads();
    private final StoreActivity activity;
    private final BrokerState state = new BrokerState(ByteBuffer::allocate);
    /** A long recovery would otherwise never get through. */
    private final boolean recoversSafely;

    private LocalStore store;
    private Engine engine;
    /** Null in half of the processes. */
    private LaggingLogReader logReader;

    private Runnable beforeStop = () -> {};
    private long nanos;
    private long turnDueMs;
    private long tickDueMs;
    private boolean syncFailed;
    private boolean failed;
    private boolean stopping;
    private boolean stopped;
    private boolean dead;

    /** {@code othersStep} lets the rest of the world move while a thread of this process is at the disk. */
    public BrokerProcess(SimulatedMachine machine, Supplier<FaultRates> faults, Runnable othersStep) {
        this.machine = machine;
        this.random = machine.random();
        this.faults = faults;
        this.othersStep = othersStep;
        this.recoversSafely = random.oneIn(2);
        this.activity = new StoreActivity(threads, machine.coverage());
    }

    /** Throws what no fault of the disk can excuse. */
    public void start() throws IOException {
        PlantedBug bug = machine.bug();
        machine.clock().newOrigin();
        StoreEnvironment around = new StoreEnvironment(
                threads.engine, threads.writer, threads.reader, threads.upkeep, this::nanoTime, random::anyInt);
        try {
            store = LocalStore.open(bug.disk(machine.disk().mount(this)), around, machine.segmentBytes(), state);
        } catch (SyncFailedException | DiskFullException e) {
            throw die();
        }
        logReader = random.oneIn(2) ? new LaggingLogReader(store, 1 + random.below((int) state.sequence() + 1)) : null;
        CommitLog log = (batch, committed) -> {
            batch.forEach(machine.observer()::logged);
            batch.forEach(machine.coverage()::logged);
            store.log().append(batch, committed);
        };
        engine = Engine.start(machine.settings(), state, bug.log(log), bug.store(observed(store)), machine.clock());
    }

    private SegmentStore observed(SegmentStore real) {
        return new ForwardingStore(real) {
            @Override
            public void checkpoint(Snapshot snapshot, Runnable done) {
                long sequence = snapshot.tables().sequence();
                Object before = machine.disk().durableFile(FileNames.CHECKPOINT);
                real.checkpoint(snapshot, () -> {
                    if (!Objects.equals(before, machine.disk().durableFile(FileNames.CHECKPOINT))) {
                        machine.observer().checkpointed(sequence);
                    }
                    done.run();
                });
            }
        };
    }

    public Engine engine() {
        return engine;
    }

    public Executor engineThread() {
        return threads.engine;
    }

    /** Runs on the engine's thread just before a clean stop, where the server stops its bridges. */
    public void beforeStop(Runnable task) {
        beforeStop = task;
    }

    public BrokerState state() {
        return state;
    }

    /** Runs a client's calls, unless the engine's thread is in the middle of something. */
    public void onEngineThread(Runnable calls) {
        if (!threads.engine.isBusy() && !stopped) {
            run(threads.engine, () -> threads.engine.run(calls));
            turnDueMs = 0;
        }
    }

    /** A callback or a tick if one waits, and a turn if the engine has a reason for one. */
    public void stepEngine() {
        long nowMs = machine.clock().elapsedMs();
        if (threads.engine.isBusy() || stopped) {
            return;
        }
        if (nowMs >= tickDueMs) {
            tickDueMs = nowMs + LocalStore.TICK_MS;
            threads.engine.execute(store::tick);
        }
        while (threads.canRun(threads.engine) && !random.oneIn(8)) {
            run(threads.engine, threads.engine::runNext);
            turnDueMs = 0;
        }
        if (nowMs >= turnDueMs) {
            run(threads.engine, () -> threads.engine.run(() -> turnDueMs = nowMs + engine.turn()));
        }
    }

    public void stepWriter() {
        step(threads.writer);
    }

    public void stepReader() {
        if (logReader != null && !threads.reader.hasTask() && random.oneIn(ODDS_OF_FOLLOWING)) {
            threads.reader.execute(logReader::readOn);
        }
        step(threads.reader);
    }

    public void stepUpkeep() {
        step(threads.upkeep);
    }

    public void beginStop() {
        if (!stopping) {
            stopping = true;
            onEngineThread(() -> {
                beforeStop.run();
                engine.stop(() -> stopped = true);
            });
        }
    }

    public boolean isStopping() {
        return stopping || failed;
    }

    /** Ends the process once it has stopped, or soon after a thread has failed: the others do not halt at once. */
    public void exitIfDue() throws IOException {
        if (failed && random.oneIn(10)) {
            throw die();
        }
        if (stopped && !failed) {
            close();
            throw die();
        }
    }

    private Crash die() {
        if (!dead) {
            dead = true;
            activity.sawCrash();
        }
        return new Crash();
    }

    @Override
    public void before(Operation operation, String file) {
        if (dead || random.oneIn(oddsOfCrash())) {
            if (engine == null && !dead) {
                machine.coverage().count(CoverageEvent.CRASH_IN_RECOVERY);
            }
            throw die();
        }
        activity.saw(operation, file);
        // Compaction renames with the reader's monitor held.
        boolean mayBeOvertaken = threads.current != null && operation != Operation.RENAME;
        if (mayBeOvertaken && random.oneIn(faults.get().preemption())) {
            for (int steps = random.between(1, MAX_STEPS_WHILE_PREEMPTED); steps > 0; steps--) {
                othersStep.run();
            }
        }
    }

    @Override
    public boolean failsThisSync() {
        boolean fails = random.oneIn(faults.get().failedSync());
        if (fails) {
            syncFailed = true;
            machine.coverage().count(CoverageEvent.FAILED_SYNC);
        }
        return fails;
    }

    private void close() throws IOException {
        threads.shutDown = true;
        for (Worker worker : List.of(threads.writer, threads.reader, threads.upkeep)) {
            while (worker.hasTask()) {
                step(worker);
            }
        }
        try {
            store.close();
            machine.coverage().count(CoverageEvent.CLEAN_STOP);
        } catch (SyncFailedException | DiskFullException e) {
            throw die();
        }
    }

    private void step(Worker worker) {
        if (threads.canRun(worker)) {
            run(worker, worker::runNext);
        }
    }

    private void run(Worker worker, Runnable work) {
        long unitsBefore = engine.workDone();
        long sequenceBefore = state.sequence();
        try {
            work.run();
            if (worker == threads.engine) {
                machine.observer().worked(engine.workDone() - unitsBefore, state.sequence() - sequenceBefore);
            }
        } catch (StoreFailure failure) {
            if (!syncFailed) {
                throw failure;
            }
            failed = true;
            if (worker == threads.engine) {
                throw die();
            }
        }
    }

    private int oddsOfCrash() {
        FaultRates now = faults.get();
        if (engine == null) {
            return recoversSafely ? SeededRandom.NEVER : now.crashInRecovery();
        }
        return threads.current == threads.upkeep ? now.crashInUpkeep() : now.crash();
    }

    private long nanoTime() {
        nanos += random.oneIn(faults.get().slowSync()) ? SLOW_SYNC_NS : 1;
        return nanos;
    }
}
