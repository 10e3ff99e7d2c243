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

    private record Series(Cell cell, Metric figure) {}

    private final Map<String, Set<Metric>> figuresByWorkload = new LinkedHashMap<>();
    private final Map<Series, List<Double>> values = new HashMap<>();
    private final Map<Cell, List<String>> faults = new HashMap<>();

    public void add(String workload, String broker, Metric figure, double value) {
        figuresOf(workload).add(figure);
        values.computeIfAbsent(new Series(new Cell(workload, broker), figure), unused -> new ArrayList<>())
                .add(value);
    }

    public void addFault(String workload, String broker, String description) {
        figuresByWorkload.putIfAbsent(workload, new LinkedHashSet<>());
        faults.computeIfAbsent(new Cell(workload, broker), unused -> new ArrayList<>())
                .add(description);
    }

    Set<String> workloads() {
        return figuresByWorkload.keySet();
    }

    Set<Metric> figuresOf(String workload) {
        return figuresByWorkload.computeIfAbsent(workload, unused -> new LinkedHashSet<>());
    }

    List<Double> rounds(String workload, String broker, Metric figure) {
        return values.getOrDefault(new Series(new Cell(workload, broker), figure), List.of());
    }

    List<String> faults(String workload, String broker) {
        return faults.getOrDefault(new Cell(workload, broker), List.of());
    }

    OptionalDouble median(String workload, String broker, Metric figure) {
        List<Double> sorted = rounds(workload, broker, figure).stream().sorted().toList();
        if (sorted.isEmpty()) {
            return OptionalDouble.empty();
        }
        return OptionalDouble.of((sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2);
    }
}
