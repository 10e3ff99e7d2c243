package io.waybill.simulation.process;

import static io.waybill.simulation.chance.Chance.NEVER;

import io.waybill.simulation.chance.Chance;

/** The odds of what can happen at a disk operation, each as "one in". */
public record Hazards(int crash, int crashInUpkeep, int crashInRecovery, int failedSync, int slowSync, int preemption) {

    public static Hazards draw(Chance chance) {
        return new Hazards(
                chance.among(NEVER, 600, 3000),
                chance.among(NEVER, 100, 500),
                chance.among(NEVER, 40),
                chance.among(NEVER, NEVER, 300),
                chance.among(NEVER, 1, 2, 10),
                chance.among(NEVER, 2, 6));
    }

    /** Only the timing stays. */
    public Hazards withoutFaults() {
        return new Hazards(NEVER, NEVER, NEVER, NEVER, slowSync, preemption);
    }
}
