package io.waybill.bench.report;

import io.waybill.bench.report.Metric.Bound;
import io.waybill.bench.report.Metric.Detail;
import io.waybill.bench.report.Metric.NoTarget;
import io.waybill.bench.report.Metric.TimesPeer;
import io.waybill.bench.report.Metric.Unit;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Collectors;

/**
 * Writes results as Markdown.
 *
 * @param subject the broker that the targets apply to; the others in {@code brokers} are its peers
 */
public record MarkdownReport(Results results, List<String> brokers, String subject) {
    /** Gives a row to a workload that failed before it measured anything. */
    private static final Metric NOTHING_MEASURED = new Metric("", Unit.COUNT, new NoTarget());

    public String markdown(Collection<String> settings) {
        List<List<String>> headlines = new ArrayList<>();
        List<List<String>> details = new ArrayList<>();
        for (String workload : results.workloads()) {
            Collection<Metric> metrics = results.metricsOf(workload);
            boolean first = true;
            for (Metric metric : metrics.isEmpty() ? List.of(NOTHING_MEASURED) : metrics) {
                List<String> row = new ArrayList<>(List.of(workload, metric.name()));
                for (String broker : brokers) {
                    row.add(values(workload, broker, metric) + (first ? faults(workload, broker) : ""));
                }
                first = false;
                if (metric.target() instanceof Detail) {
                    details.add(row);
                } else {
                    row.addAll(judgement(workload, metric));
                    headlines.add(row);
                }
            }
        }
        return "# Benchmark results\n\nEach cell has the median, then each round's figure. The ratio says how many"
                + " times better " + subject + " is than the best peer in that row.\n\n"
                + table(headlines, List.of(ReportRow.RATIO, ReportRow.TARGET, ReportRow.MET))
                + (details.isEmpty() ? "" : "\n## Details\n\n" + table(details, List.of()))
                + "\n## Machine and settings\n\n"
                + settings.stream().map(line -> "- " + line + "\n").collect(Collectors.joining());
    }

    private String values(String workload, String broker, Metric metric) {
        OptionalDouble median = results.median(workload, broker, metric);
        if (median.isEmpty()) {
            return "";
        }
        String rounds = results.rounds(workload, broker, metric).stream()
                .map(metric.unit()::number)
                .collect(Collectors.joining("; "));
        return "**" + metric.unit().format(median.getAsDouble()) + "** (" + rounds + ")";
    }

    private String faults(String workload, String broker) {
        return results.faults(workload, broker).stream()
                .map(fault -> " " + ReportRow.FAULT + " `" + fault.replaceAll("[\\p{Cntrl}|`]+", " ") + "`")
                .collect(Collectors.joining());
    }

    /** The cells for ratio, target and whether it is met. */
    private List<String> judgement(String workload, Metric metric) {
        OptionalDouble own = results.median(workload, subject, metric);
        OptionalDouble ratio = own.isEmpty() ? own : ratioToBestPeer(workload, metric, own.getAsDouble());
        String ratioCell = ratio.isEmpty() ? "" : times(ratio.getAsDouble());
        if (metric.target() instanceof TimesPeer target) {
            String met = ratio.isEmpty() ? "" : met(workload, ratio.getAsDouble() >= target.ratio());
            return List.of(ratioCell, times(target.ratio()), met);
        }
        if (metric.target() instanceof Bound bound) {
            Unit unit = metric.unit();
            String met = own.isEmpty() ? "" : met(workload, unit.advantage(own.getAsDouble(), bound.value()) >= 1);
            return List.of(
                    ratioCell, (unit.higherIsBetter ? "at least " : "at most ") + unit.format(bound.value()), met);
        }
        return List.of(ratioCell, "", "");
    }

    private OptionalDouble ratioToBestPeer(String workload, Metric metric, double own) {
        return brokers.stream()
                .filter(broker -> !broker.equals(subject))
                .flatMapToDouble(peer -> results.median(workload, peer, metric).stream())
                .map(peer -> metric.unit().advantage(own, peer))
                .filter(Double::isFinite)
                .min();
    }

    private String met(String workload, boolean goodEnough) {
        return goodEnough && results.faults(workload, subject).isEmpty() ? "yes" : "**no**";
    }

    /** Rounds down, so that a near miss never reads as the target itself. */
    private static String times(double ratio) {
        return BigDecimal.valueOf(ratio)
                        .setScale(2, RoundingMode.DOWN)
                        .stripTrailingZeros()
                        .toPlainString() + "x";
    }

    private String table(List<List<String>> rows, List<String> lastColumns) {
        List<String> header = new ArrayList<>(List.of(ReportRow.WORKLOAD, ReportRow.FIGURE));
        header.addAll(brokers);
        header.addAll(lastColumns);
        return line(header)
                + line(Collections.nCopies(header.size(), "---"))
                + rows.stream().map(MarkdownReport::line).collect(Collectors.joining());
    }

    private static String line(List<String> cells) {
        return ReportRow.markdown(cells) + "\n";
    }
}
