package io.waybill.support.history;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.waybill.support.history.UnitOfWork.Outcome;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What follows from a finished history. Above all it decides what its clients had to leave in doubt. */
final class HistoryFacts {
    final ClientHistory history;
    final Map<QueuedCopy, List<SeenDelivery>> deliveries;

    private final Map<String, DisruptedTimes> disrupted = new HashMap<>();

    HistoryFacts(ClientHistory history) {
        this.history = history;
        deliveries = history.deliveries.stream().collect(groupingBy(SeenDelivery::copy, LinkedHashMap::new, toList()));
    }

    List<SeenDelivery> deliveriesOf(QueuedCopy copy) {
        return deliveries.getOrDefault(copy, List.of());
    }

    List<QueuedCopy> copiesSentIn(UnitOfWork work) {
        return work.sent.stream()
                .flatMap(message -> history.copiesOf(message).stream())
                .toList();
    }

    /** Whether the broker is known to have had it. */
    boolean appeared(QueuedCopy copy) {
        return deliveries.containsKey(copy)
                || history.leftOnBroker.containsKey(copy)
                || history.deadLetters.containsKey(copy.message());
    }

    /** A transaction in doubt gives itself away by its sends. */
    boolean tookEffect(UnitOfWork work) {
        return work.is(Outcome.CONFIRMED)
                || (work.is(Outcome.IN_DOUBT) && copiesSentIn(work).stream().anyMatch(this::appeared));
    }

    /** Whether a transaction in doubt is shown to have failed: its sends never came, or its messages came back. */
    boolean isRefuted(UnitOfWork work) {
        return work.transacted
                && work.is(Outcome.IN_DOUBT)
                && !tookEffect(work)
                && (!work.sent.isEmpty() || work.received.stream().anyMatch(this::outlivedItsCommit));
    }

    /** Whether the broker still had the message after this delivery's commit. */
    boolean outlivedItsCommit(SeenDelivery delivery) {
        UnitOfWork work = delivery.work();
        return history.leftOnBroker.containsKey(delivery.copy())
                || deliveriesOf(delivery.copy()).stream()
                        .filter(other -> other.work() != work)
                        .anyMatch(other -> tookEffect(other.work())
                                || (other.earliestUs() > work.askedUs && !mayBeStale(other, work.endedUs)));
    }

    boolean mayBeProcessed(QueuedCopy copy) {
        return deliveriesOf(copy).stream().anyMatch(each -> mayHaveTakenEffect(each.work()));
    }

    boolean mayHaveTakenEffect(UnitOfWork work) {
        return work.mayHaveTakenEffect() && !isRefuted(work);
    }

    /**
     * Whether it may be what a connection that broke before that time had left in its client's buffer. The broker has
     * taken such a message back, and cannot keep the application from seeing it.
     */
    boolean mayBeStale(SeenDelivery delivery, long beforeUs) {
        return wasDisrupted(delivery.work().connection, sentUs(delivery.copy()), beforeUs);
    }

    boolean wasDisrupted(String connection, long fromUs, long untilUs) {
        return disrupted
                .computeIfAbsent(connection, any -> new DisruptedTimes(connection, this))
                .overlap(fromUs, untilUs);
    }

    long sentUs(QueuedCopy copy) {
        UnitOfWork sender = history.sends.get(copy.message());
        return sender == null ? 0 : sender.begunUs;
    }
}
