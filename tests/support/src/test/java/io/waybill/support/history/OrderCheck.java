package io.waybill.support.history;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.waybill.support.history.MessageSource.Policy;
import io.waybill.support.history.UnitOfWork.Outcome;
import io.waybill.support.history.Violation.Kind;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;

/** Each group is seen and committed in order, and is at one consumer at a time. */
record OrderCheck(HistoryFacts facts, ViolationCollector findings) {

    void run() {
        facts.history.deliveries.stream()
                .filter(each -> each.copy().source().policy().isGrouped())
                .collect(groupingBy(each -> each.copy().group(), LinkedHashMap::new, toList()))
                .values()
                .forEach(group -> {
                    int before = findings.violations.size();
                    nothingOvertakes(group);
                    // One misplaced message would show in each of these.
                    if (findings.violations.size() == before) {
                        nothingGoesBack(group);
                    }
                });
    }

    /** When a message comes, each earlier one has been acknowledged, or is in the same hands on a sticky queue. */
    private void nothingOvertakes(List<SeenDelivery> group) {
        List<QueuedCopy> copies = group.stream()
                .map(SeenDelivery::copy)
                .distinct()
                .sorted(Comparator.comparingInt(copy -> copy.message().number()))
                .toList();
        // The time by which all of the first so many had been acknowledged, which ends the search early.
        long[] allAcknowledgedUs = new long[copies.size() + 1];
        for (int i = 0; i < copies.size(); i++) {
            QueuedCopy copy = copies.get(i);
            for (SeenDelivery delivery : facts.deliveriesOf(copy)) {
                for (int j = i - 1; allAcknowledgedUs[j + 1] > delivery.atUs(); j--) {
                    if (overtakes(delivery, copies.get(j))) {
                        String what =
                                "%s overtook %s at %s".formatted(copy, copies.get(j), EventClock.show(delivery.atUs()));
                        findings.add(Kind.OUT_OF_ORDER, what + effectOf(delivery), copy, copies.get(j));
                        break;
                    }
                }
            }
            allAcknowledgedUs[i + 1] = Math.max(allAcknowledgedUs[i], acknowledgedUs(copy));
        }
    }

    private String effectOf(SeenDelivery delivery) {
        return facts.mayHaveTakenEffect(delivery.work()) ? "" : ", in work that took no effect";
    }

    private boolean overtakes(SeenDelivery delivery, QueuedCopy earlier) {
        boolean inTheSameHands = earlier.source().policy() != Policy.STRICT
                && facts.deliveriesOf(earlier).stream()
                        .anyMatch(each -> each.work() == delivery.work() && each.atUs() < delivery.atUs());
        return acknowledgedUs(earlier) > delivery.atUs() && !inTheSameHands && !isLeftInTheBuffer(delivery, earlier);
    }

    /** The client clears its buffer some time after its link broke. Until then it goes on from where it was. */
    private boolean isLeftInTheBuffer(SeenDelivery delivery, QueuedCopy earlier) {
        return facts.mayBeStale(delivery, delivery.atUs())
                && !facts.mayHaveTakenEffect(delivery.work())
                && facts.deliveriesOf(earlier).stream().anyMatch(each -> each.atUs() < delivery.atUs());
    }

    /** The first time that may have settled it. A message that nothing settled is another check's finding. */
    private long acknowledgedUs(QueuedCopy copy) {
        return facts.deliveriesOf(copy).stream()
                .map(SeenDelivery::work)
                .filter(facts::mayHaveTakenEffect)
                .mapToLong(work -> work.askedUs)
                .min()
                .orElse(0);
    }

    /**
     * A sticky group may start again from any message that is not surely settled, as after a lost ack. A strict group
     * may only repeat its latest.
     */
    private void nothingGoesBack(List<SeenDelivery> group) {
        SeenDelivery highest = null;
        SeenDelivery highestCommitted = null;
        for (SeenDelivery delivery : group) {
            boolean strict = delivery.copy().source().policy() == Policy.STRICT;
            boolean committed = delivery.work().is(Outcome.CONFIRMED);
            SeenDelivery passed = strict ? highest : highestCommitted;
            if (committed && isBelow(delivery, highestCommitted) && isCommittedOnce(delivery.copy())) {
                report(delivery, "was committed after", highestCommitted);
            } else if (isBelow(delivery, passed)) {
                long passedUs = strict ? passed.atUs() : passed.work().endedUs;
                if (passedUs < delivery.earliestUs() && !facts.mayBeStale(delivery, passedUs)) {
                    report(delivery, "came again after", passed);
                }
            }
            highest = isBelow(delivery, highest) ? highest : delivery;
            if (committed && !isBelow(delivery, highestCommitted)) {
                highestCommitted = delivery;
            }
        }
    }

    private boolean isCommittedOnce(QueuedCopy copy) {
        return facts.deliveriesOf(copy).stream()
                        .filter(each -> facts.tookEffect(each.work()))
                        .count()
                == 1;
    }

    private static boolean isBelow(SeenDelivery delivery, SeenDelivery other) {
        return other != null
                && delivery.copy().message().number() < other.copy().message().number();
    }

    private void report(SeenDelivery delivery, String verb, SeenDelivery later) {
        String what =
                "%s %s %s, at %s".formatted(delivery.copy(), verb, later.copy(), EventClock.show(delivery.atUs()));
        findings.add(Kind.OUT_OF_ORDER, what, delivery.copy(), later.copy());
    }
}
