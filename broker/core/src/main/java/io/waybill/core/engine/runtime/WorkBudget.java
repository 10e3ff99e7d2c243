package io.waybill.core.engine.runtime;

import io.waybill.core.engine.api.Walk;
import io.waybill.core.port.Clock;
import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;

/**
 * Shares the engine's thread between its clients and long work, such as a purge or a selector's search. While clients
 * are being served, all long work together gets one slice each millisecond, and a little for each thing that a client is
 * told. Otherwise it gets a slice each turn. Jobs take turns in small steps.
 */
public final class WorkBudget implements Walk.Pace {

    // What things cost. One unit is a look at an entry.
    public static final int RECORD = 4;
    public static final int READ = 8;

    /** What a job should do in one step. */
    public static final int STEP = 256;

    private static final int EARNED_PER_EFFECT = 64;
    private static final int MAX_SLICES_SAVED = 4;
    private static final int MAX_SLICES_OVERDRAWN = 8;
    private static final int TURNS_UNTIL_QUIET = 4;

    private final Clock clock;
    private final int slice;
    private final ArrayDeque<Runnable> jobs = new ArrayDeque<>();
    private long left;

    /** What jobs have taken beyond their slices, because one step, such as a large message's match, cannot be cut short. */
    private long overdrawn;

    private long renewedMs;
    private int turnsWithoutClients;
    private boolean owesStep;
    private long spent;
    private long turns;

    WorkBudget(Clock clock, int slice) {
        this.clock = clock;
        this.slice = slice;
        this.left = (long) MAX_SLICES_SAVED * slice;
    }

    public boolean isSpent() {
        return left <= 0;
    }

    public void charge(long units) {
        left -= units;
        spent += units;
    }

    @Override
    public void drive(IntSupplier step) {
        BooleanSupplier charged = () -> {
            int units = step.getAsInt();
            charge(units);
            return units > 0;
        };
        new Steps(this, charged).nowOrSoon();
    }

    /** All that has been charged since the start. */
    @Override
    public long spent() {
        return spent;
    }

    void servedClient() {
        turnsWithoutClients = 0;
        left = Math.min(left + EARNED_PER_EFFECT, (long) MAX_SLICES_SAVED * slice);
    }

    void plan(Runnable step) {
        jobs.addLast(step);
    }

    public long turns() {
        return turns;
    }

    /** How many messages or the like one client's request may deal with before it has to go on in steps. */
    public int itemsAtOnce() {
        return slice;
    }

    public void startTurn() {
        turns++;
        turnsWithoutClients = Math.min(turnsWithoutClients + 1, TURNS_UNTIL_QUIET);
        if (left < slice && (turnsWithoutClients == TURNS_UNTIL_QUIET || clock.elapsedMs() != renewedMs)) {
            renewedMs = clock.elapsedMs();
            overdrawn = turnsWithoutClients == TURNS_UNTIL_QUIET ? 0 : overdrawn;
            left = slice - overdrawn;
            overdrawn = Math.max(0, overdrawn - slice);
            owesStep = left > 0;
        }
    }

    /** Each slice gives at least one step, so that jobs go on even while dispatch takes all the rest. */
    public void runJobs() {
        long allowed = spent + Math.max(left, slice) + STEP;
        while (!jobs.isEmpty() && (left > 0 || owesStep)) {
            owesStep = false;
            charge(1);
            jobs.removeFirst().run();
        }
        overdrawn = Math.min(overdrawn + Math.max(0, spent - allowed), (long) MAX_SLICES_OVERDRAWN * slice);
    }

    public long msUntilWork() {
        return jobs.isEmpty() ? Long.MAX_VALUE : left > 0 || turnsWithoutClients == TURNS_UNTIL_QUIET ? 0 : 1;
    }
}
