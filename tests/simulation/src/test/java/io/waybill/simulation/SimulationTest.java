package io.waybill.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.simulation.chance.Tally;
import io.waybill.simulation.process.Sabotage;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class SimulationTest {

    /** Enough to reach every event. */
    private static final int USUAL_RUNS = 150;

    private static final long FIRST_SEED = Long.getLong("seed", 1);
    private static final int RUNS = Integer.getInteger("runs", System.getProperty("seed") == null ? USUAL_RUNS : 1);

    @Test
    void everyInvariantHoldsWhateverFails() {
        Tally all = new Tally();
        for (long seed = FIRST_SEED; seed < FIRST_SEED + RUNS; seed++) {
            all.add(run(seed));
        }
        System.out.println(RUNS + " runs from seed " + FIRST_SEED + ": " + all);
        if (RUNS >= USUAL_RUNS) {
            assertThat(all.neverReached()).as("events that no run reached").isEmpty();
        }
    }

    @Test
    void aSeedAlwaysGivesTheSameRun() {
        assertThat(run(FIRST_SEED)).hasToString(run(FIRST_SEED).toString());
    }

    private static Tally run(long seed) {
        try {
            return new Simulation(seed, Sabotage.NONE).run();
        } catch (IOException | RuntimeException | AssertionError failure) {
            throw new AssertionError(
                    "Seed " + seed + " failed: " + failure
                            + "\nRun it again with: mvn test -Dquick -pl tests/simulation"
                            + " -am -Dtest=SimulationTest -Dsurefire.failIfNoSpecifiedTests=false -Dseed=" + seed,
                    failure);
        }
    }
}
