package io.waybill.simulation.invariant;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.message.Message;
import io.waybill.core.policy.RetryPolicy;
import io.waybill.simulation.history.ExpectedCopy;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedConsumer;
import io.waybill.simulation.history.ObservedRejection;
import io.waybill.simulation.history.SimulationHistory;

/** A rejected message comes again neither early nor too often, across restarts too, unless an operator says so. */
public record RetriesKeepToTheirPolicy(SimulationHistory history) implements HistoryObserver {

    @Override
    public void delivering(ObservedConsumer consumer, ExpectedCopy copy, Delivery delivery, Message message) {
        ObservedRejection last = copy.lastFailure();
        if (last == null || !counts(last, copy)) {
            return;
        }
        RetryPolicy retry = copy.backlog.policy.failures().retry();
        int attempts = (int) copy.failures.stream()
                .filter(failure -> failure.alone && counts(failure, copy))
                .count();
        if (attempts >= retry.attempts()) {
            throw new InvariantViolation(
                    this, copy + " came again after " + attempts + " failed attempts under " + retry);
        }
        long waitedMs = history.nowMs() - last.atMs;
        if (waitedMs < retry.delayAfterMs(attempts)) {
            throw new InvariantViolation(
                    this, copy + " came " + waitedMs + " ms after attempt " + attempts + " under " + retry);
        }
    }

    private boolean counts(ObservedRejection failure, ExpectedCopy copy) {
        return (failure.confirmedAt != 0 || failure.at > history.startedAt())
                && failure.at > copy.backlog.forgivenAt.getOrDefault(copy.group(), 0L);
    }
}
