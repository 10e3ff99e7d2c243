package io.waybill.simulation.process;

import static io.waybill.simulation.seed.SeededRandom.NEVER;

import io.waybill.simulation.seed.SeededRandom;

/** The odds of what can happen at a disk operation, each as "one in". */
public record FaultRates(
        int crash, int crashInUpkeep, int crashInRecovery, int failedSync, int slowSync, int preemption) {

    public static FaultRates draw(SeededRandom random) {
        return new FaultRates(
                random.among(NEVER, 600, 3000),
                random.among(NEVER, 100, 500),
                random.among(NEVER, 40),
                random.among(NEVER, NEVER, 300),
                random.among(NEVER, 1, 2, 10),
                random.among(NEVER, 2, 6));
    }

    /** Only the timing stays. */
    public FaultRates withoutFaults() {
        return new FaultRates(NEVER, NEVER, NEVER, NEVER, slowSync, preemption);
    }
}
