package io.waybill.support.history;

import io.waybill.support.history.UnitOfWork.Outcome;
import io.waybill.support.history.Violation.Kind;
import java.util.List;

/** Only what was sent and committed comes. It comes again only for a reason, and is marked then. */
record RedeliveryCheck(HistoryFacts facts, ViolationCollector findings) {

    void run() {
        facts.deliveries.forEach((copy, all) -> {
            wasSent(copy, all);
            for (int i = 1; i < all.size(); i++) {
                isMarked(all.get(i), all.subList(0, i));
                hasAReason(all.get(i), all.subList(0, i));
            }
        });
    }

    private void wasSent(QueuedCopy copy, List<SeenDelivery> all) {
        UnitOfWork sender = facts.history.sends.get(copy.message());
        if (sender == null || !facts.history.copiesOf(copy.message()).contains(copy)) {
            findings.add(Kind.UNSENT, copy + " was never sent there", copy);
        } else if (!sender.mayHaveTakenEffect()) {
            findings.add(Kind.UNSENT, copy + " came although its transaction was not committed", copy);
        } else if (all.get(0).atUs() < sender.askedUs) {
            findings.add(Kind.UNSENT, copy + " came before its commit", copy);
        } else if (!all.stream().allMatch(SeenDelivery::intact)) {
            findings.add(Kind.UNSENT, copy + " came with another body", copy);
        }
    }

    /** The one unmarked delivery need not be the first that is seen, if it lay in a buffer when its link broke. */
    private void isMarked(SeenDelivery repeat, List<SeenDelivery> earlier) {
        if (repeat.redelivered()) {
            return;
        }
        boolean mayBeTheFirst = facts.mayBeStale(repeat, earlier.get(0).atUs())
                && earlier.stream()
                        .allMatch(each ->
                                each.redelivered() && !each.work().session.equals(repeat.work().session));
        if (!mayBeTheFirst) {
            findings.add(Kind.UNMARKED_REPEAT, repeat.copy() + " came again as new", repeat.copy());
        }
    }

    private void hasAReason(SeenDelivery repeat, List<SeenDelivery> earlier) {
        QueuedCopy copy = repeat.copy();
        for (SeenDelivery before : earlier) {
            UnitOfWork work = before.work();
            if (work.is(Outcome.CONFIRMED) && work.endedUs < repeat.earliestUs()) {
                if (!facts.mayBeStale(repeat, work.endedUs)) {
                    findings.add(Kind.NEEDLESS_REPEAT, copy + " came back after a confirmed acknowledgement", copy);
                    return;
                }
            } else if (!(work.is(Outcome.ROLLED_BACK) && work.endedUs < repeat.atUs())
                    && !facts.mayBeStale(before, repeat.atUs())
                    && !facts.mayBeStale(repeat, repeat.atUs())) {
                findings.add(Kind.NEEDLESS_REPEAT, copy + " came again with no rollback and no broken link", copy);
                return;
            }
        }
    }
}
