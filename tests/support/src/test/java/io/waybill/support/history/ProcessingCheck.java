package io.waybill.support.history;

import io.waybill.support.history.MessageSource.Policy;
import io.waybill.support.history.Violation.Kind;
import java.util.List;

/** Every confirmed message is processed without a stall, or is a dead letter because the application failed it. */
record ProcessingCheck(HistoryFacts facts, ViolationCollector findings) {

    void run() {
        ClientHistory history = facts.history;
        history.sends.forEach((message, work) -> {
            if (facts.tookEffect(work)) {
                history.copiesOf(message).forEach(copy -> isNotLost(copy, work));
            }
        });
        history.deadLetters.keySet().forEach(this::deservesToBeADeadLetter);
        history.stalls.forEach((copy, atUs) -> {
            // A message that is gone is reported as that.
            if (facts.mayBeProcessed(copy)
                    || history.leftOnBroker.containsKey(copy)
                    || history.notEmptied.contains(copy.source())) {
                findings.add(Kind.STALL, "The group of " + copy + " stood still until " + EventClock.show(atUs), copy);
            }
        });
        history.leftOnBroker.keySet().stream()
                .filter(copy -> history.stalls.keySet().stream()
                        .noneMatch(stalled -> stalled.group().equals(copy.group())))
                .forEach(copy -> findings.add(Kind.STALL, copy + " never left the broker", copy));
    }

    private void isNotLost(QueuedCopy copy, UnitOfWork sender) {
        boolean owed = sender.is(UnitOfWork.Outcome.CONFIRMED) || facts.appeared(copy);
        boolean kept = facts.history.leftOnBroker.containsKey(copy)
                || facts.history.deadLetters.containsKey(copy.message())
                // A subscription cannot be browsed, so what it still holds is known only by its count.
                || (facts.history.notEmptied.contains(copy.source()) && isBehindAStall(copy));
        if (owed && !kept && !facts.mayBeProcessed(copy)) {
            findings.add(Kind.LOST, copy + " was never processed", copy);
        }
    }

    private boolean isBehindAStall(QueuedCopy copy) {
        return facts.history.stalls.keySet().stream()
                .anyMatch(stalled -> stalled.group().equals(copy.group()));
    }

    private void deservesToBeADeadLetter(ProducedMessage message) {
        List<QueuedCopy> copies = facts.history.copiesOf(message);
        if (copies.isEmpty()) {
            findings.add(Kind.UNSENT, "The dead letter " + message + " was never sent");
            return;
        }
        QueuedCopy copy = copies.stream()
                .filter(each -> !facts.mayBeProcessed(each))
                .findFirst()
                .orElse(copies.get(0));
        if (facts.mayBeProcessed(copy)) {
            findings.add(Kind.WRONG_DEAD_LETTER, message + " is a dead letter although it was processed", copy);
        } else if (copy.source().policy() != Policy.ALWAYS_FAILS
                || facts.deliveriesOf(copy).isEmpty()) {
            findings.add(Kind.WRONG_DEAD_LETTER, message + " is a dead letter, and was never processed", copy);
        }
    }
}
