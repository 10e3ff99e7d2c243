package io.waybill.simulation;

import static io.waybill.simulation.seed.SeededRandom.NEVER;

import io.waybill.core.state.BrokerState;
import io.waybill.simulation.client.ClientContext;
import io.waybill.simulation.disk.SimulatedDisk;
import io.waybill.simulation.process.BrokerProcess;
import io.waybill.simulation.process.Crash;
import io.waybill.simulation.process.FaultRates;
import io.waybill.simulation.process.SimulatedClock;
import io.waybill.simulation.process.SimulatedMachine;
import io.waybill.simulation.seed.Coverage;
import io.waybill.simulation.seed.CoverageEvent;
import io.waybill.simulation.seed.SeededRandom;
import java.io.IOException;
import java.util.function.Consumer;

/** Moves a broker and its applications through a storm of load and faults, a calm in which all must drain, and a quiet time. */
final class PhaseRunner {

    private static final int STEPS_PER_PACE = 500;
    private static final int MAX_STEPS_WITHOUT_PROGRESS = 60_000;
    private static final long QUIET_MS = 15_000;
    private static final int QUIET_STEP_MS = 20;
    private static final int MAX_DOWNTIME_MS = 1000;

    /** How often each part of the world gets to move, relative to the others. */
    private record Pace(int clients, int engine, int writer, int reader, int upkeep, int maxStepMs) {
        static final Pace EVEN = new Pace(8, 3, 2, 2, 2, 4);

        static Pace draw(SeededRandom chance) {
            return new Pace(
                    chance.among(20, 40, 80),
                    chance.among(5, 20),
                    chance.among(1, 10, 20),
                    chance.among(1, 10),
                    chance.among(0, 1, 10, 10),
                    chance.among(1, 1, 4, 20));
        }
    }

    private final SimulatedMachine machine;
    private final SeededRandom chance;
    private final Coverage tally;
    private final SimulatedClock clock;
    private final SimulatedDisk disk;
    private final ClientContext world;
    private final ClientSet cast;
    private final int stormMoves;
    private final Consumer<BrokerState> started;
    private final int oddsOfKill;
    private final int oddsOfStop;
    private final int oddsOfFullDisk;
    private FaultRates hazards;
    private Pace pace = Pace.EVEN;
    private int moves;

    PhaseRunner(
            SimulatedMachine machine,
            ClientContext world,
            ClientSet cast,
            int stormMoves,
            Consumer<BrokerState> started) {
        this.machine = machine;
        this.chance = machine.chance();
        this.tally = machine.tally();
        this.clock = machine.clock();
        this.disk = machine.disk();
        this.world = world;
        this.cast = cast;
        this.stormMoves = stormMoves;
        this.started = started;
        hazards = FaultRates.draw(chance);
        oddsOfKill = chance.among(NEVER, 500, 3000);
        oddsOfStop = chance.among(NEVER, 2000);
        oddsOfFullDisk = chance.among(NEVER, NEVER, 1500);
    }

    void run() throws IOException {
        storm();
        calm();
        quiet();
        drain();
    }

    private void storm() throws IOException {
        for (int step = 0; moves < stormMoves; step++) {
            if (step % STEPS_PER_PACE == 0) {
                pace = Pace.draw(chance);
            }
            if (chance.oneIn(oddsOfFullDisk)) {
                disk.fillUpTo(chance.among(0, chance.below(4 * (int) machine.segmentBytes())));
            } else if (chance.oneIn(STEPS_PER_PACE)) {
                disk.makeRoom();
            }
            if (world.broker != null && chance.oneIn(oddsOfKill)) {
                kill();
            }
            step(chance.oneIn(oddsOfStop));
        }
    }

    private void calm() throws IOException {
        hazards = hazards.withoutFaults();
        pace = Pace.EVEN;
        disk.makeRoom();
        world.calm = true;
        cast.bringInLatecomers();
        drain();
        // What was freed just before a restart must be given back too.
        if (chance.oneIn(4)) {
            kill();
            drain();
        }
    }

    /** Gives up once the backlogs have not reached a new low for longer than any back-off or timeout. */
    private void drain() throws IOException {
        long fewest = Long.MAX_VALUE;
        for (int steps = 0; steps < MAX_STEPS_WITHOUT_PROGRESS && !isDrained(); steps += STEPS_PER_PACE) {
            for (int step = 0; step < STEPS_PER_PACE; step++) {
                step(false);
            }
            if (world.broker != null && world.broker.state().totals().entries() < fewest) {
                fewest = world.broker.state().totals().entries();
                steps = 0;
            }
        }
    }

    private boolean isDrained() {
        return world.broker != null
                && !world.broker.isStopping()
                && world.broker.state().backlogs().all().stream()
                        .allMatch(backlog ->
                                backlog.depth() == 0 || backlog.definition().isHistory())
                && cast.waiting().isEmpty();
    }

    private void quiet() throws IOException {
        pace = new Pace(1, 1, 1, 1, 1, QUIET_STEP_MS);
        for (long untilMs = clock.wallMs() + QUIET_MS; clock.wallMs() < untilMs; ) {
            step(false);
        }
    }

    private void step(boolean stop) throws IOException {
        clock.advance(chance.below(pace.maxStepMs() + 1));
        try {
            if (world.broker == null) {
                world.broker = new BrokerProcess(machine, () -> hazards, this::move);
                world.broker.start();
                started.accept(world.broker.state());
            }
            if (stop) {
                world.broker.beginStop();
            }
            move();
            world.broker.exitIfDue();
        } catch (Crash crash) {
            kill();
        }
    }

    private void move() {
        moves++;
        BrokerProcess broker = world.broker;
        int choice = chance.below(pace.clients() + pace.engine() + pace.writer() + pace.reader() + pace.upkeep());
        if (choice < pace.upkeep()) {
            broker.stepUpkeep();
        } else if (choice < pace.upkeep() + pace.reader()) {
            broker.stepReader();
        } else if (choice < pace.upkeep() + pace.reader() + pace.writer()) {
            broker.stepWriter();
        } else if (choice < pace.upkeep() + pace.reader() + pace.writer() + pace.engine()) {
            broker.stepEngine();
        } else {
            broker.onEngineThread(cast.anyone()::step);
        }
    }

    private void kill() {
        world.broker = null;
        cast.loseConnections();
        clock.advance(chance.among(0, chance.below(MAX_DOWNTIME_MS)));
        if (chance.oneIn(2)) {
            disk.cutPower();
            tally.count(CoverageEvent.POWER_CUT);
        } else {
            tally.count(CoverageEvent.KILL);
        }
    }
}
