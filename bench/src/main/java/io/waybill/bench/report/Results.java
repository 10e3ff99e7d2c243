package io.waybill.bench.report;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;

/** Every value and fault so far, by workload and broker. */
public final class Results {
    private record Cell(String workload, String broker) {}

    private record Series(Cell cell, Metric metric) {}

    private final Map<String, Set<Metric>> metricsByWorkload = new LinkedHashMap<>();
    private final Map<Series, List<Double>> values = new HashMap<>();
    private final Map<Cell, List<String>> faults = new HashMap<>();

    public void add(String workload, String broker, Metric metric, double value) {
        metricsOf(workload).add(metric);
        values.computeIfAbsent(new Series(new Cell(workload, broker), metric), unused -> new ArrayList<>())
                .add(value);
    }

    public void addFault(String workload, String broker, String description) {
        metricsByWorkload.putIfAbsent(workload, new LinkedHashSet<>());
        faults.computeIfAbsent(new Cell(workload, broker), unused -> new ArrayList<>())
                .add(description);
    }

    Set<String> workloads() {
        return metricsByWorkload.keySet();
    }

    Set<Metric> metricsOf(String workload) {
        return metricsByWorkload.computeIfAbsent(workload, unused -> new LinkedHashSet<>());
    }

    List<Double> rounds(String workload, String broker, Metric metric) {
        return values.getOrDefault(new Series(new Cell(workload, broker), metric), List.of());
    }

    List<String> faults(String workload, String broker) {
        return faults.getOrDefault(new Cell(workload, broker), List.of());
    }

    OptionalDouble median(String workload, String broker, Metric metric) {
        List<Double> sorted = rounds(workload, broker, metric).stream().sorted().toList();
        if (sorted.isEmpty()) {
            return OptionalDouble.empty();
        }
        return OptionalDouble.of((sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2);
    }
}
