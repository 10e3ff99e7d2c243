package io.waybill.bench.workload;

import io.waybill.bench.check.DeliveryFaults;
import io.waybill.bench.report.Metric;
import java.util.List;

/** What one run measured, headline first, and whether the messages arrived as they should. */
public record Measurement(List<Reading> readings, DeliveryFaults faults) {
    /** One value for one row of the report. */
    public record Reading(Metric metric, double value) {}

    double headline() {
        return readings.get(0).value();
    }
}
