package io.waybill.simulation.process;

import static io.waybill.simulation.seed.SeededRandom.NEVER;

import io.waybill.simulation.seed.SeededRandom;

/** The odds of what can happen at a disk operation, each as "one in". */
public record FaultRates(
        int crash, int crashInUpkeep, int crashInRecovery, int failedSync, int slowSync, int preemption) {

    public static FaultRates draw(SeededRandom chance) {
        return new FaultRates(
                chance.among(NEVER, 600, 3000),
                chance.among(NEVER, 100, 500),
                chance.among(NEVER, 40),
                chance.among(NEVER, NEVER, 300),
                chance.among(NEVER, 1, 2, 10),
                chance.among(NEVER, 2, 6));
    }

    /** Only the timing stays. */
    public FaultRates withoutFaults() {
        return new FaultRates(NEVER, NEVER, NEVER, NEVER, slowSync, preemption);
    }
}
