package io.waybill.simulation;

import static io.waybill.simulation.seed.SeededRandom.NEVER;

import io.waybill.core.state.BrokerState;
import io.waybill.simulation.client.ClientContext;
import io.waybill.simulation.disk.SimulatedDisk;
import io.waybill.simulation.process.BrokerProcess;
import io.waybill.simulation.process.Crash;
import io.waybill.simulation.process.FaultRates;
import io.waybill.simulation.process.SimulatedMachine;
import io.waybill.simulation.seed.CoverageEvent;
import io.waybill.simulation.seed.SeededRandom;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** One machine with its broker and its clients. It starts the broker, moves its parts, and kills it. */
final class SimulatedNode {

    private static final int ODDS_OF_ROOM = 500;
    private static final int MAX_DOWNTIME_MS = 1000;

    private final SimulatedMachine machine;
    private final SeededRandom chance;
    private final SimulatedDisk disk;
    private final ClientContext world;
    private final ClientSet clients;
    private final Consumer<BrokerState> started;
    private final int oddsOfKill;
    private final int oddsOfStop;
    private final int oddsOfFullDisk;
    private FaultRates hazards;
    private Pace pace = Pace.EVEN;
    private int moves;

    SimulatedNode(SimulatedMachine machine, ClientContext world, ClientSet clients, Consumer<BrokerState> started) {
        this.machine = machine;
        this.chance = machine.chance();
        this.disk = machine.disk();
        this.world = world;
        this.clients = clients;
        this.started = started;
        hazards = FaultRates.draw(chance);
        oddsOfKill = chance.among(NEVER, 500, 3000);
        oddsOfStop = chance.among(NEVER, 2000);
        oddsOfFullDisk = chance.among(NEVER, NEVER, 1500);
    }

    void setPace(Pace next) {
        pace = next;
    }

    int moves() {
        return moves;
    }

    boolean isRunning() {
        return world.broker != null;
    }

    BrokerState state() {
        return world.broker.state();
    }

    /** The clients that have still something to do or to wait for. */
    List<String> waiting() {
        return clients.waiting();
    }

    boolean isDrained() {
        return isRunning()
                && !world.broker.isStopping()
                && state().backlogs().all().stream()
                        .allMatch(backlog ->
                                backlog.depth() == 0 || backlog.definition().isHistory())
                && waiting().isEmpty();
    }

    void stepWithFaults() throws IOException {
        if (chance.oneIn(oddsOfFullDisk)) {
            disk.fillUpTo(chance.among(0, chance.below(4 * (int) machine.segmentBytes())));
        } else if (chance.oneIn(ODDS_OF_ROOM)) {
            disk.makeRoom();
        }
        if (isRunning() && chance.oneIn(oddsOfKill)) {
            kill();
        }
        step(chance.oneIn(oddsOfStop));
    }

    void endFaults() {
        hazards = hazards.withoutFaults();
        pace = Pace.EVEN;
        disk.makeRoom();
        world.calm = true;
        clients.bringInLatecomers();
    }

    void step() throws IOException {
        step(false);
    }

    private void step(boolean stop) throws IOException {
        machine.clock().advance(chance.below(pace.maxStepMs() + 1));
        try {
            if (!isRunning()) {
                world.broker = new BrokerProcess(machine, () -> hazards, this::move);
                world.broker.start();
                started.accept(state());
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
            broker.onEngineThread(clients.anyone()::step);
        }
    }

    void kill() {
        world.broker = null;
        clients.loseConnections();
        machine.clock().advance(chance.among(0, chance.below(MAX_DOWNTIME_MS)));
        if (chance.oneIn(2)) {
            disk.cutPower();
            machine.tally().count(CoverageEvent.POWER_CUT);
        } else {
            machine.tally().count(CoverageEvent.KILL);
        }
    }
}
