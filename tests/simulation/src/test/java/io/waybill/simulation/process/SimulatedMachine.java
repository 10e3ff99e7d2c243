package io.waybill.simulation.process;

import io.waybill.core.engine.EngineSettings;
import io.waybill.simulation.disk.SimulatedDisk;
import io.waybill.simulation.seed.Coverage;
import io.waybill.simulation.seed.SeededRandom;

/** What stays the same from one process to the next. */
public record SimulatedMachine(
        SeededRandom random,
        Coverage coverage,
        SimulatedClock clock,
        SimulatedDisk disk,
        long segmentBytes,
        EngineSettings settings,
        PlantedBug bug,
        ProcessObserver observer) {}
