package io.waybill.support.load;

import io.waybill.support.history.ClientHistory;
import io.waybill.support.history.MessageSource;
import io.waybill.support.history.UnitOfWork;
import io.waybill.support.load.LoadContext.Phase;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** One session and one thread, which repeats a step until it is told to stop. */
abstract class Application {

    /**
     * What an application is.
     *
     * @param source null if it only sends
     * @param alone whether its connection has no other session
     */
    record Role(String connection, SessionMode mode, MessageSource source, boolean alone) {}

    /** Rare, because the stock client then pauses that consumer for a second. */
    private static final int FAILURE_ODDS = 30;

    private static final long MIN_BETWEEN_FAILURES_US = 10_000_000;
    private static final int SURGE_PAUSE_MS = 50;
    private static final int PRODUCERS_FAILURE_ODDS = 10;
    private static final int MAX_FRAMES_SHOWN = 14;

    final String name;
    final Role role;
    final LoadContext context;
    final ClientHistory history;
    final SplittableRandom random;

    /** When the latest step began that went well. A producer's has had a confirmation. */
    volatile long lastSuccessUs;

    /** When the latest step began that has ended, well or not. */
    volatile long lastStepUs;

    /** Set while the run waits for this application, which then takes no long rest. */
    volatile boolean awaited;

    private final Thread thread = new Thread(this::run);
    private volatile boolean stopping;
    private volatile Throwable failure;
    private int units;
    private long lastFailureUs;

    Application(Role role, LoadContext context, SplittableRandom random) {
        this.role = role;
        this.context = context;
        this.random = random;
        name = role.connection + ":" + role.mode;
        history = context.history();
    }

    /** Connects and subscribes. */
    abstract void open() throws Exception;

    /** Returns whether it went well. */
    abstract boolean step() throws Exception;

    /** Closes what only this application knows of. */
    void close() throws Exception {}

    final void start() {
        thread.setName(name);
        thread.setDaemon(true);
        thread.start();
    }

    final void stop() {
        stopping = true;
    }

    final boolean hasStopped() {
        return !thread.isAlive();
    }

    /** The call in which its thread waits. */
    final List<StackTraceElement> where() {
        return Stream.of(thread.getStackTrace()).limit(MAX_FRAMES_SHOWN).toList();
    }

    final void requireHealth() {
        if (failure != null) {
            throw new AssertionError(name + " failed", failure);
        }
    }

    final UnitOfWork newWork() {
        return new UnitOfWork(role.connection, name, ++units, role.mode.isTransacted());
    }

    /** Whether the application fails this unit of work on purpose. */
    final boolean failsOnPurpose() {
        if (role.source == null) {
            return oneIn(PRODUCERS_FAILURE_ODDS);
        }
        if (role.source.policy() == MessageSource.Policy.ALWAYS_FAILS) {
            return true;
        }
        boolean fails = !role.mode.acknowledgesOnReceipt()
                && !context.isIn(Phase.DRAIN)
                && ClientHistory.nowUs() - lastFailureUs > MIN_BETWEEN_FAILURES_US
                && oneIn(FAILURE_ODDS);
        lastFailureUs = fails ? ClientHistory.nowUs() : lastFailureUs;
        return fails;
    }

    /** A producer's rest, as long as the phase allows. */
    final void pause() throws InterruptedException {
        int leftMs = random.nextInt(2 * context.pace().pauseMs() + 1);
        do {
            Thread.sleep(Math.min(leftMs, SURGE_PAUSE_MS));
            leftMs -= SURGE_PAUSE_MS;
        } while (leftMs > 0 && context.isIn(Phase.STEADY) && !awaited);
        while (context.isIn(Phase.CATCH_UP) && !stopping) {
            Thread.sleep(SURGE_PAUSE_MS);
        }
        if (context.isIn(Phase.DRAIN)) {
            Thread.sleep(SURGE_PAUSE_MS);
        }
    }

    final void rest(int meanMs) throws InterruptedException {
        Thread.sleep(random.nextInt(2 * meanMs + 1));
    }

    final boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    private void run() {
        try {
            while (!stopping) {
                long startUs = ClientHistory.nowUs();
                if (step()) {
                    lastSuccessUs = startUs;
                }
                lastStepUs = startUs;
            }
        } catch (Exception | AssertionError e) {
            failure = e;
        }
    }
}
