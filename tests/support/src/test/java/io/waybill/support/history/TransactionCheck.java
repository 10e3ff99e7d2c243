package io.waybill.support.history;

import io.waybill.support.history.UnitOfWork.Outcome;
import io.waybill.support.history.Violation.Kind;
import java.util.List;
import java.util.stream.Stream;

/** A transaction takes effect whole or not at all, and no two that take effect consume the same message. */
record TransactionCheck(HistoryFacts facts, ViolationCollector findings) {

    void run() {
        facts.deliveries.forEach(this::isCommittedAtMostOnce);
        Stream.concat(
                        facts.history.sends.values().stream(),
                        facts.history.deliveries.stream().map(SeenDelivery::work))
                .filter(work -> work.transacted)
                .distinct()
                .forEach(this::isWhole);
    }

    private void isCommittedAtMostOnce(QueuedCopy copy, List<SeenDelivery> all) {
        List<UnitOfWork> commits =
                all.stream().map(SeenDelivery::work).filter(facts::tookEffect).toList();
        if (commits.size() > 1) {
            String how = commits.stream().allMatch(work -> work.is(Outcome.CONFIRMED))
                    ? "each commit reported success"
                    : "a commit was in doubt, but its sends came";
            findings.add(
                    Kind.COMMITTED_TWICE, "%s was consumed %d times: %s".formatted(copy, commits.size(), how), copy);
        }
    }

    /** What a confirmed transaction sent and never came is lost, which another check finds. */
    private void isWhole(UnitOfWork work) {
        Stream<QueuedCopy> received = work.received.stream().map(SeenDelivery::copy);
        if (facts.isRefuted(work)) {
            report(work, "failed, but consumed", received.filter(this::isGone));
        } else if (facts.tookEffect(work)) {
            report(work, "took effect, but did not consume", received.filter(copy -> isKept(copy, work)));
            if (work.is(Outcome.IN_DOUBT)) {
                report(
                        work,
                        "took effect, but did not send",
                        facts.copiesSentIn(work).stream()
                                .filter(copy ->
                                        !facts.appeared(copy) && !facts.history.notEmptied.contains(copy.source())));
            }
        }
    }

    private boolean isGone(QueuedCopy copy) {
        return !facts.mayBeProcessed(copy)
                && !facts.history.leftOnBroker.containsKey(copy)
                && !facts.history.deadLetters.containsKey(copy.message());
    }

    private boolean isKept(QueuedCopy copy, UnitOfWork work) {
        return facts.history.leftOnBroker.containsKey(copy)
                || (work.is(Outcome.IN_DOUBT)
                        && facts.deliveriesOf(copy).stream()
                                .anyMatch(other -> other.work() != work
                                        && other.earliestUs() > work.askedUs
                                        && !facts.mayBeStale(other, work.endedUs)));
    }

    private void report(UnitOfWork work, String verb, Stream<QueuedCopy> copies) {
        List<QueuedCopy> all = copies.toList();
        if (!all.isEmpty()) {
            findings.add(Kind.PARTIAL_TRANSACTION, work + " " + verb + " " + all, all.get(0));
        }
    }
}
