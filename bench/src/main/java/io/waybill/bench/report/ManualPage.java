package io.waybill.bench.report;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A page of the manual whose tables hold the medians and ratios of chosen rows of reports, so that no figure is copied by hand. */
public record ManualPage(List<String> lines) {
    /** The same page with each row that these reports have measured replaced. A later report wins. */
    public ManualPage updatedFrom(List<List<String>> reports) {
        Map<String, ReportRow> measured = new HashMap<>();
        reports.forEach(report -> ReportRow.allIn(report).forEach(row -> measured.put(row.title(), row)));
        List<String> updated = new ArrayList<>(lines);
        for (ReportRow old : ReportRow.allIn(lines)) {
            ReportRow row = measured.get(old.title());
            // A run without peers says nothing about a row that compares with them.
            if (row != null
                    && (old.cell(ReportRow.RATIO).isEmpty()
                            || !row.cell(ReportRow.RATIO).isEmpty())) {
                updated.set(
                        old.line(),
                        ReportRow.markdown(
                                old.cells().keySet().stream().map(row::summary).toList()));
            }
        }
        return new ManualPage(updated);
    }

    /** The cells that tell of a fault, which a page of medians leaves to its author to mention. */
    public static List<String> faultsIn(List<List<String>> reports) {
        return reports.stream()
                .flatMap(report -> ReportRow.allIn(report).stream())
                .flatMap(row -> row.brokers().stream()
                        .filter(broker -> row.cell(broker).contains(ReportRow.FAULT))
                        .map(broker -> row.title() + ", " + broker + ": " + row.cell(broker)))
                .toList();
    }

    /** The titles of the rows that are the same on both pages. */
    public List<String> rowsUnchangedFrom(ManualPage earlier) {
        return ReportRow.allIn(lines).stream()
                .filter(row -> lines.get(row.line()).equals(earlier.lines.get(row.line())))
                .map(ReportRow::title)
                .toList();
    }
}
