package io.waybill.support.history;

import io.waybill.support.history.Violation.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Collects violations, each with the story of its messages and the faults of that time. */
final class ViolationCollector {
    private static final int MAX_DELIVERIES_SHOWN = 10;
    private static final int MAX_FAULTS_SHOWN = 8;
    private static final long FAULTS_NEAR_US = 2_000_000;

    final List<Violation> violations = new ArrayList<>();

    private final HistoryFacts facts;

    ViolationCollector(HistoryFacts facts) {
        this.facts = facts;
    }

    void add(Kind kind, String what, QueuedCopy... copies) {
        StringBuilder evidence = new StringBuilder(what);
        Stream.of(copies)
                .forEach(copy ->
                        story(copy).forEach(line -> evidence.append("\n    ").append(line)));
        violations.add(new Violation(kind, evidence.toString()));
    }

    private List<String> story(QueuedCopy copy) {
        ClientHistory history = facts.history;
        List<SeenDelivery> deliveries = facts.deliveriesOf(copy);
        List<String> lines = new ArrayList<>();
        lines.add(copy + " was sent in " + history.sends.get(copy.message()));
        deliveries.stream()
                .limit(MAX_DELIVERIES_SHOWN)
                .forEach(each -> lines.add("  delivered " + each + ", with "
                        + (each.work().received.size() - 1) + " more and "
                        + each.work().sent.size() + " sends"));
        if (deliveries.size() > MAX_DELIVERIES_SHOWN) {
            lines.add("  and " + (deliveries.size() - MAX_DELIVERIES_SHOWN) + " more times");
        }
        if (history.deadLetters.containsKey(copy.message())) {
            lines.add("  dead letter: " + history.deadLetters.get(copy.message()));
        }
        if (history.leftOnBroker.containsKey(copy)) {
            lines.add("  left on the broker: " + history.leftOnBroker.get(copy));
        }
        faultsNear(facts.sentUs(copy), deliveries).forEach(fault -> lines.add("  fault " + fault));
        return lines;
    }

    /** Those nearest to its deliveries, or to its send if it had none, that could break one of its connections. */
    private List<Disruption> faultsNear(long sentUs, List<SeenDelivery> deliveries) {
        List<Long> times = deliveries.isEmpty()
                ? List.of(sentUs)
                : deliveries.stream().map(SeenDelivery::atUs).toList();
        return facts.history.disruptions.stream()
                .filter(fault -> fault.overlaps(sentUs, times.get(times.size() - 1) + FAULTS_NEAR_US))
                .filter(fault -> deliveries.isEmpty()
                        || fault.connections.isEmpty()
                        || deliveries.stream().anyMatch(each -> fault.connections.contains(each.work().connection)))
                .sorted(Comparator.comparingLong(fault -> times.stream()
                        .mapToLong(us -> Math.abs(us - fault.fromUs))
                        .min()
                        .orElseThrow()))
                .limit(MAX_FAULTS_SHOWN)
                .sorted(Comparator.comparingLong(fault -> fault.fromUs))
                .toList();
    }
}
