package io.waybill.simulation.invariant;

import io.waybill.simulation.history.HistoryObserver;

/** However much there is to do, one step of the engine does a few slices of work and writes a bounded number of records. */
public record EveryStepIsBounded(int workPerSlice) implements HistoryObserver {

    private static final int SLICES_SAVED = 4;

    /** The budget is looked at only between two steps of a job. A browser's can read ahead twice, for 4,096 each. */
    private static final int OVERSHOOT_UNITS = 12_288;

    private static final int MAX_RECORDS = 2500;

    @Override
    public void worked(long units, long records) {
        if (units > (long) SLICES_SAVED * workPerSlice + OVERSHOOT_UNITS || records > MAX_RECORDS) {
            throw new InvariantViolation(
                    this, units + " units of work and " + records + " records, with slices of " + workPerSlice);
        }
    }
}
