package io.waybill.simulation.process;

import io.waybill.core.engine.EngineSettings;
import io.waybill.core.record.LogRecord;
import io.waybill.simulation.chance.Chance;
import io.waybill.simulation.chance.Tally;
import io.waybill.simulation.disk.SimulatedDisk;
import java.util.function.Consumer;

/** What stays the same from one process to the next. */
public record Machine(
        Chance chance,
        Tally tally,
        SimulatedClock clock,
        SimulatedDisk disk,
        long segmentBytes,
        EngineSettings settings,
        Sabotage sabotage,
        Consumer<LogRecord> logged) {}
