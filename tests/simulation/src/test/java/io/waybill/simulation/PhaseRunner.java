package io.waybill.simulation;

import io.waybill.simulation.process.SimulatedClock;
import io.waybill.simulation.seed.SeededRandom;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;

/** Moves brokers and their clients through a storm of load and faults, a calm in which all must drain, and a quiet time. */
final class PhaseRunner {

    private static final int STEPS_PER_ROUND = 500;
    private static final int MAX_STEPS_WITHOUT_PROGRESS = 60_000;
    private static final long QUIET_MS = 15_000;

    private final SeededRandom random;
    private final SimulatedClock clock;
    private final List<SimulatedNode> nodes;
    private final int stormMoves;

    PhaseRunner(SeededRandom random, SimulatedClock clock, List<SimulatedNode> nodes, int stormMoves) {
        this.random = random;
        this.clock = clock;
        this.nodes = nodes;
        this.stormMoves = stormMoves;
    }

    void run() throws IOException {
        storm();
        calm();
        quiet();
        drain();
    }

    private void storm() throws IOException {
        for (int step = 0; nodes.get(0).moves() < stormMoves; step++) {
            if (step % STEPS_PER_ROUND == 0) {
                nodes.forEach(node -> node.setWeights(StepWeights.draw(random)));
            }
            anyNode().stepWithFaults();
        }
    }

    private void calm() throws IOException {
        nodes.forEach(SimulatedNode::endFaults);
        drain();
        // What was freed just before a restart must be given back too.
        if (random.oneIn(4)) {
            anyNode().kill();
            drain();
        }
    }

    /** Gives up once the backlogs have not reached a new low for longer than any back-off or timeout. */
    private void drain() throws IOException {
        long fewest = Long.MAX_VALUE;
        for (int steps = 0;
                steps < MAX_STEPS_WITHOUT_PROGRESS && !all(SimulatedNode::isDrained);
                steps += STEPS_PER_ROUND) {
            for (int step = 0; step < STEPS_PER_ROUND; step++) {
                anyNode().step();
            }
            if (all(SimulatedNode::isRunning) && entries() < fewest) {
                fewest = entries();
                steps = 0;
            }
        }
    }

    private void quiet() throws IOException {
        nodes.forEach(node -> node.setWeights(StepWeights.IDLE));
        for (long untilMs = clock.wallMs() + QUIET_MS; clock.wallMs() < untilMs; ) {
            anyNode().step();
        }
    }

    private SimulatedNode anyNode() {
        return nodes.size() == 1 ? nodes.get(0) : random.pick(nodes);
    }

    private boolean all(Predicate<SimulatedNode> condition) {
        return nodes.stream().allMatch(condition);
    }

    private long entries() {
        return nodes.stream().mapToLong(node -> node.state().totals().entries()).sum();
    }
}
