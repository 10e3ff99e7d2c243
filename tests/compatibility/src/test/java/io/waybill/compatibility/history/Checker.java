package io.waybill.compatibility.history;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.waybill.compatibility.history.Attempt.Outcome;
import io.waybill.compatibility.history.Violation.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Holds a finished history to the promises of docs/guarantees.md. */
public final class Checker {
    private static final int SHOWN_OF_EACH_KIND = 5;

    /** A message in one inbox. A topic's message has one for each subscription. */
    private record Copy(String inbox, Letter letter) {}

    private record Group(String inbox, String name) {}

    private final History history;
    private final Map<Letter, Attempt> sends;
    private final List<Delivery> deliveries;
    private final Map<Copy, List<Delivery>> deliveriesOf;
    private final List<Violation> found = new ArrayList<>();

    private Checker(History history) {
        this.history = history;
        sends = history.sends();
        deliveries = history.deliveries();
        deliveriesOf = deliveries.stream()
                .collect(groupingBy(each -> new Copy(each.inbox(), each.letter()), LinkedHashMap::new, toList()));
    }

    public static List<Violation> violations(History history) {
        Checker checker = new Checker(history);
        checker.nothingConfirmedIsLost();
        checker.nothingUnsentAppears();
        checker.eachGroupIsInOrder();
        checker.aRepeatIsMarked();
        checker.nothingIsConsumedTwice();
        checker.transactionsAreWhole();
        return checker.found;
    }

    /** Fails with the count of each kind of violation, and the first few of each. */
    public static void check(History history) {
        Map<Kind, List<Violation>> byKind =
                violations(history).stream().collect(groupingBy(Violation::kind, TreeMap::new, toList()));
        if (byKind.isEmpty()) {
            return;
        }
        StringBuilder report = new StringBuilder("The history breaks a promise. It has " + history.summary());
        byKind.forEach((kind, all) -> {
            report.append("\n").append(all.size()).append(" ").append(kind);
            all.stream()
                    .limit(SHOWN_OF_EACH_KIND)
                    .forEach(each -> report.append("\n  ").append(each.evidence()));
        });
        throw new AssertionError(report.toString());
    }

    private void nothingConfirmedIsLost() {
        sends.forEach((letter, attempt) -> {
            if (!attempt.is(Outcome.CONFIRMED)) {
                return;
            }
            for (String inbox : history.inboxesOf(letter)) {
                List<Delivery> all = deliveriesOf.getOrDefault(new Copy(inbox, letter), List.of());
                if (all.isEmpty()) {
                    report(Kind.LOST, "%s was %s, and never reached %s".formatted(letter, attempt, inbox));
                } else if (all.stream().allMatch(each -> each.settlement().is(Outcome.ABANDONED))) {
                    report(Kind.LOST, "%s did not come back after %s".formatted(letter, all));
                }
            }
        });
    }

    private void nothingUnsentAppears() {
        for (Delivery delivery : deliveries) {
            Attempt attempt = sends.get(delivery.letter());
            if (attempt == null || !history.inboxesOf(delivery.letter()).contains(delivery.inbox())) {
                report(Kind.UNSENT, "%s was never sent to %s".formatted(delivery, delivery.inbox()));
            } else if (attempt.is(Outcome.ABANDONED)) {
                report(Kind.UNSENT, "%s was rolled back by its producer".formatted(delivery));
            } else if (!delivery.intact()) {
                report(Kind.UNSENT, "%s has a body that was never sent".formatted(delivery));
            }
        }
    }

    /** A repeat goes back in its group by nature. So the order is that of first sight, and that of commits. */
    private void eachGroupIsInOrder() {
        expectRising(deliveriesOf.values().stream().map(all -> all.get(0)).toList(), "was first seen");
        expectRising(deliveries.stream().filter(Checker::isConsumed).toList(), "was committed");
    }

    private void expectRising(List<Delivery> some, String verb) {
        Map<Group, Delivery> highest = new HashMap<>();
        for (Delivery delivery : some) {
            Group group = new Group(delivery.inbox(), delivery.letter().group());
            Delivery before = highest.get(group);
            if (before != null && before.letter().number() > delivery.letter().number()) {
                report(Kind.OUT_OF_ORDER, "%s %s after %s".formatted(delivery, verb, before));
            } else {
                highest.put(group, delivery);
            }
        }
    }

    /**
     * The one unmarked delivery need not be the first that is seen: it can lie in the prefetch buffer of a consumer
     * that has yet to learn that its broker is gone.
     */
    private void aRepeatIsMarked() {
        for (List<Delivery> all : deliveriesOf.values()) {
            Set<String> consumers = new HashSet<>();
            boolean cameAsNew = false;
            for (Delivery delivery : all) {
                boolean hadIt = !consumers.add(delivery.consumer());
                if (!delivery.redelivered() && (cameAsNew || hadIt)) {
                    report(Kind.UNMARKED_REPEAT, "%s repeats %s".formatted(delivery, all.get(0)));
                }
                cameAsNew |= !delivery.redelivered();
            }
        }
    }

    private void nothingIsConsumedTwice() {
        for (List<Delivery> all : deliveriesOf.values()) {
            List<Delivery> consumed = all.stream().filter(Checker::isConsumed).toList();
            if (consumed.stream().map(Delivery::settlement).distinct().count() > 1) {
                report(Kind.CONSUMED_TWICE, consumed.toString());
            }
        }
    }

    /** Of a confirmed transaction, what is missing is lost. One in doubt may be missing, but only as a whole. */
    private void transactionsAreWhole() {
        Map<Attempt, List<Copy>> inDoubt = new LinkedHashMap<>();
        sends.forEach((letter, attempt) -> {
            if (attempt.is(Outcome.IN_DOUBT)) {
                List<Copy> copies = inDoubt.computeIfAbsent(attempt, any -> new ArrayList<>());
                history.inboxesOf(letter).forEach(inbox -> copies.add(new Copy(inbox, letter)));
            }
        });
        inDoubt.forEach((attempt, copies) -> {
            List<Copy> missing = copies.stream()
                    .filter(copy -> !deliveriesOf.containsKey(copy))
                    .toList();
            if (!missing.isEmpty() && missing.size() < copies.size()) {
                report(Kind.TORN_TRANSACTION, "of %s, %s, these never came: %s".formatted(copies, attempt, missing));
            }
        });
    }

    private static boolean isConsumed(Delivery delivery) {
        return delivery.settlement().is(Outcome.CONFIRMED);
    }

    private void report(Kind kind, String evidence) {
        found.add(new Violation(kind, evidence));
    }
}
