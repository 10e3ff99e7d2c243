package io.waybill.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.simulation.client.PipelineOracle;
import io.waybill.simulation.process.PlantedBug;
import io.waybill.simulation.seed.Coverage;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SimulationTest {

    /** Enough to reach every event. */
    private static final int USUAL_RUNS = 150;

    private static final long FIRST_SEED = Long.getLong("seed", 1);
    private static final int RUNS = Integer.getInteger("runs", System.getProperty("seed") == null ? USUAL_RUNS : 1);

    private static final int RUNS_PER_PIPELINE_RUN = 4;

    @Test
    void everyInvariantHoldsWhateverFails() {
        Coverage all = new Coverage();
        for (long seed = FIRST_SEED; seed < FIRST_SEED + RUNS; seed++) {
            Coverage coverage = run(seed);
            printChecksum("seed " + seed, coverage);
            all.add(coverage);
        }
        System.out.println(RUNS + " runs from seed " + FIRST_SEED + ": " + all);
        if (RUNS >= USUAL_RUNS) {
            assertThat(all.neverReached()).as("events that no run reached").isEmpty();
        }
    }

    @Test
    void whatIsCommittedPassesTheWholePipelineExactlyOnce() {
        Map<PipelineOracle.Reached, Long> reached = new EnumMap<>(PipelineOracle.Reached.class);
        int runs = Math.max(1, RUNS / RUNS_PER_PIPELINE_RUN);
        for (long seed = FIRST_SEED; seed < FIRST_SEED + runs; seed++) {
            PipelineSimulation pipeline = new PipelineSimulation(seed, PlantedBug.NONE);
            run(seed, each -> pipeline.run()).forEach((what, count) -> reached.merge(what, count, Long::sum));
            printChecksum("pipeline " + seed, pipeline.coverage);
        }
        System.out.println(runs + " runs of the pipeline from seed " + FIRST_SEED + ": " + reached);
        if (RUNS >= USUAL_RUNS) {
            assertThat(reached.keySet()).containsExactly(PipelineOracle.Reached.values());
        }
    }

    @Test
    void aSeedAlwaysGivesTheSameRun() {
        Coverage first = run(FIRST_SEED);
        Coverage second = run(FIRST_SEED);

        assertThat(second).hasToString(first.toString());
        assertThat(second.recordsChecksum()).isEqualTo(first.recordsChecksum());
    }

    @Test
    void aSeedAlwaysGivesTheSameRunOfTwoBrokers() throws IOException {
        var first = new PipelineSimulation(FIRST_SEED, PlantedBug.NONE);
        var second = new PipelineSimulation(FIRST_SEED, PlantedBug.NONE);

        assertThat(second.run()).isEqualTo(first.run());
        assertThat(second.coverage.recordsChecksum()).isEqualTo(first.coverage.recordsChecksum());
    }

    private static void printChecksum(String run, Coverage coverage) {
        if (Boolean.getBoolean("checksums")) {
            System.out.printf("checksum of %s: %08x%n", run, coverage.recordsChecksum());
        }
    }

    private static Coverage run(long seed) {
        return run(seed, each -> new Simulation(each, PlantedBug.NONE).run());
    }

    private static <T> T run(long seed, SeededRun<T> run) {
        try {
            return run.from(seed);
        } catch (IOException | RuntimeException | AssertionError failure) {
            throw new AssertionError(
                    "Seed " + seed + " failed: " + failure
                            + "\nRun it again with: mvn test -Dquick -pl tests/simulation"
                            + " -am -Dtest=SimulationTest -Dsurefire.failIfNoSpecifiedTests=false -Dseed=" + seed,
                    failure);
        }
    }
}
