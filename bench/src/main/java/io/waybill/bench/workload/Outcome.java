package io.waybill.bench.workload;

import io.waybill.bench.check.Verdict;
import io.waybill.bench.report.Figure;
import java.util.List;

/** What one run measured, headline first, and whether the messages arrived as they should. */
public record Outcome(List<Reading> readings, Verdict verdict) {
    /** One value for one row of the report. */
    public record Reading(Figure figure, double value) {}

    double headline() {
        return readings.get(0).value();
    }
}
