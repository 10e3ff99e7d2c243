package io.waybill.support.history;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.waybill.support.history.Violation.Kind;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Holds a finished history to the promises of docs/reference/guarantees.md. */
public final class Checker {

    private Checker() {}

    public static List<Violation> violations(ClientHistory history) {
        synchronized (history) {
            HistoryFacts facts = new HistoryFacts(history);
            ViolationCollector findings = new ViolationCollector(facts);
            new ProcessingCheck(facts, findings).run();
            new RedeliveryCheck(facts, findings).run();
            new OrderCheck(facts, findings).run();
            new TransactionCheck(facts, findings).run();
            for (ClientHistory.FailedCall call : history.failedCalls) {
                if (!facts.wasDisrupted(call.work().connection, oldestUs(call.work(), facts), call.atUs())) {
                    findings.add(Kind.FAILED_CALL, call.work() + " got " + call.exception());
                }
            }
            findings.violations.addAll(history.reported);
            return findings.violations;
        }
    }

    public static Map<Kind, Long> countByKind(List<Violation> violations) {
        return violations.stream().collect(groupingBy(Violation::kind, TreeMap::new, counting()));
    }

    /** The count of each kind of violation, and the evidence for the first so many of each. */
    public static String describe(List<Violation> violations, int shownOfEachKind) {
        StringBuilder report = new StringBuilder();
        countByKind(violations).forEach((kind, count) -> {
            report.append("\n").append(count).append(" ").append(kind);
            violations.stream()
                    .filter(each -> each.kind() == kind)
                    .limit(shownOfEachKind)
                    .forEach(each -> report.append("\n  ").append(each.evidence()));
        });
        return report.toString();
    }

    /** A commit may be refused because one of its messages came over an earlier connection. */
    private static long oldestUs(UnitOfWork work, HistoryFacts facts) {
        return work.received.stream()
                .mapToLong(each -> facts.sentUs(each.copy()))
                .reduce(work.begunUs, Math::min);
    }
}
