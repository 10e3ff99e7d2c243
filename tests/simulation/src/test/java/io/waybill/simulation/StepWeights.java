package io.waybill.simulation;

import io.waybill.simulation.seed.SeededRandom;

/** How often each part of a node gets to move, relative to the others, and how much time a step may take. */
record StepWeights(int clients, int engine, int writer, int reader, int upkeep, int maxStepMs) {

    static final StepWeights EVEN = new StepWeights(8, 3, 2, 2, 2, 4);
    static final StepWeights IDLE = new StepWeights(1, 1, 1, 1, 1, 20);

    static StepWeights draw(SeededRandom random) {
        return new StepWeights(
                random.among(20, 40, 80),
                random.among(5, 20),
                random.among(1, 10, 20),
                random.among(1, 10),
                random.among(0, 1, 10, 10),
                random.among(1, 1, 4, 20));
    }
}
