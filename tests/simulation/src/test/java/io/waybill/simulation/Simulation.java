package io.waybill.simulation;

import static io.waybill.simulation.chance.Chance.NEVER;

import io.waybill.core.engine.EngineSettings;
import io.waybill.simulation.chance.Chance;
import io.waybill.simulation.chance.Event;
import io.waybill.simulation.chance.Tally;
import io.waybill.simulation.client.Colours;
import io.waybill.simulation.client.World;
import io.waybill.simulation.disk.SimulatedDisk;
import io.waybill.simulation.history.History;
import io.waybill.simulation.history.Observer;
import io.waybill.simulation.invariant.ABrowseShowsWhatWaits;
import io.waybill.simulation.invariant.ARedriveKeepsTheFirstOrder;
import io.waybill.simulation.invariant.ARepeatIsMarked;
import io.waybill.simulation.invariant.AResendIsStoredOnce;
import io.waybill.simulation.invariant.AnExclusiveConsumerIsAlone;
import io.waybill.simulation.invariant.AtMostOnceNeverRepeats;
import io.waybill.simulation.invariant.EachGroupHasOneHolder;
import io.waybill.simulation.invariant.EachGroupIsInOrder;
import io.waybill.simulation.invariant.EverythingDrains;
import io.waybill.simulation.invariant.EverythingIsAccountedFor;
import io.waybill.simulation.invariant.NoTimeoutIsEarly;
import io.waybill.simulation.invariant.NothingConfirmedIsLost;
import io.waybill.simulation.invariant.NothingSettledReturns;
import io.waybill.simulation.invariant.OnlyRetainedMessagesAreReplayed;
import io.waybill.simulation.invariant.OnlyWhatWasSentAppears;
import io.waybill.simulation.invariant.RetriesKeepToTheirPolicy;
import io.waybill.simulation.invariant.StrictGroupsGoOneByOne;
import io.waybill.simulation.invariant.TemporariesEndWithTheirOwner;
import io.waybill.simulation.invariant.TheStoreShrinks;
import io.waybill.simulation.invariant.TransactionsAreAtomic;
import io.waybill.simulation.invariant.Violation;
import io.waybill.simulation.process.BrokerProcess;
import io.waybill.simulation.process.Crash;
import io.waybill.simulation.process.Hazards;
import io.waybill.simulation.process.Machine;
import io.waybill.simulation.process.Sabotage;
import io.waybill.simulation.process.SimulatedClock;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;

/** One run: a storm of load and faults, a calm in which everything must drain, a quiet time, and the verdict. */
final class Simulation {

    private static final int STEPS_PER_PACE = 500;
    private static final int MAX_STEPS_WITHOUT_PROGRESS = 60_000;
    private static final long QUIET_MS = 15_000;
    private static final int QUIET_STEP_MS = 20;
    private static final int MAX_DOWNTIME_MS = 1000;

    /** How often each part of the world gets to move, relative to the others. */
    private record Pace(int clients, int engine, int writer, int reader, int upkeep, int maxStepMs) {
        static final Pace EVEN = new Pace(8, 3, 2, 2, 2, 4);

        static Pace draw(Chance chance) {
            return new Pace(
                    chance.among(20, 40, 80),
                    chance.among(5, 20),
                    chance.among(1, 10, 20),
                    chance.among(1, 10),
                    chance.among(0, 1, 10, 10),
                    chance.among(1, 1, 4, 20));
        }
    }

    private final Chance chance;
    private final Tally tally = new Tally();
    private final SimulatedClock clock = new SimulatedClock();
    private final Scenario scenario;
    private final SimulatedDisk disk;
    private final Machine machine;
    private final History history;
    private final World world;
    private final Cast cast;
    private final int oddsOfKill;
    private final int oddsOfStop;
    private final int oddsOfFullDisk;
    private Hazards hazards;
    private Pace pace = Pace.EVEN;
    private int moves;

    Simulation(long seed, Sabotage sabotage) {
        chance = new Chance(seed);
        scenario = new Scenario(chance);
        disk = new SimulatedDisk(chance, tally, scenario.diskBytes, chance.among(64, 512));
        EngineSettings settings = new EngineSettings(
                "simulated",
                "broker",
                destination -> sabotage.policy(scenario.of(destination)),
                scenario.limits,
                this::warned,
                new Colours());
        history = new History(clock, scenario);
        machine = new Machine(chance, tally, clock, disk, scenario.segmentBytes, settings, sabotage, history::logged);
        world = new World(machine, history, scenario.destinations, scenario.maxBodyBytes);
        cast = new Cast(scenario, chance, world, history);
        hazards = Hazards.draw(chance);
        oddsOfKill = chance.among(NEVER, 500, 3000);
        oddsOfStop = chance.among(NEVER, 2000);
        oddsOfFullDisk = chance.among(NEVER, NEVER, 1500);
    }

    Tally run() throws IOException {
        return run(invariant -> true);
    }

    /** Throws the first {@link Violation} of the chosen invariants, or whatever the broker should not have thrown. */
    Tally run(Predicate<Observer> chosen) throws IOException {
        invariants().stream().filter(chosen).forEach(history::observe);
        storm();
        calm();
        quiet();
        drain();
        history.finished(world.broker.state());
        return tally;
    }

    private List<Observer> invariants() {
        return List.of(
                new EverythingDrains(cast::waiting),
                new NothingConfirmedIsLost(history),
                new NothingSettledReturns(history),
                new OnlyWhatWasSentAppears(history),
                new AResendIsStoredOnce(),
                new EachGroupHasOneHolder(),
                new EachGroupIsInOrder(history),
                new AnExclusiveConsumerIsAlone(),
                new ARepeatIsMarked(),
                new StrictGroupsGoOneByOne(),
                new RetriesKeepToTheirPolicy(history),
                new AtMostOnceNeverRepeats(),
                new NoTimeoutIsEarly(),
                new ARedriveKeepsTheFirstOrder(),
                new ABrowseShowsWhatWaits(history),
                new TemporariesEndWithTheirOwner(history),
                new OnlyRetainedMessagesAreReplayed(history),
                new TransactionsAreAtomic(history),
                new EverythingIsAccountedFor(history),
                new TheStoreShrinks(disk, scenario.segmentBytes));
    }

    private void warned(String warning) {
        if (warning.contains("is blocked because")) {
            tally.count(Event.SEND_BLOCKED);
        }
    }

    private void storm() throws IOException {
        for (int step = 0; moves < scenario.moves; step++) {
            if (step % STEPS_PER_PACE == 0) {
                pace = Pace.draw(chance);
            }
            if (chance.oneIn(oddsOfFullDisk)) {
                disk.fillUpTo(chance.among(0, chance.below(4 * scenario.segmentBytes)));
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
                history.started(world.broker.state());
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
            tally.count(Event.POWER_CUT);
        } else {
            tally.count(Event.KILL);
        }
    }
}
