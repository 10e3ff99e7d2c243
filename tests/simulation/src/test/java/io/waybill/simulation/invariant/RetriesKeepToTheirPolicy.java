package io.waybill.simulation.invariant;

import io.waybill.core.engine.Delivery;
import io.waybill.core.message.Message;
import io.waybill.core.policy.RetryPolicy;
import io.waybill.simulation.history.Copy;
import io.waybill.simulation.history.Failure;
import io.waybill.simulation.history.History;
import io.waybill.simulation.history.Observer;
import io.waybill.simulation.history.Seat;

/** A rejected message comes again neither early nor too often, across restarts too, unless an operator says so. */
public record RetriesKeepToTheirPolicy(History history) implements Observer {

    @Override
    public void delivering(Seat seat, Copy copy, Delivery delivery, Message message) {
        Failure last = copy.lastFailure();
        if (last == null || !counts(last, copy)) {
            return;
        }
        RetryPolicy retry = copy.inbox.policy.failures().retry();
        int attempts = (int) copy.failures.stream()
                .filter(failure -> failure.alone && counts(failure, copy))
                .count();
        if (attempts >= retry.attempts()) {
            throw new Violation(this, copy + " came again after " + attempts + " failed attempts under " + retry);
        }
        long waitedMs = history.nowMs() - last.atMs;
        if (waitedMs < retry.delayAfterMs(attempts)) {
            throw new Violation(this, copy + " came " + waitedMs + " ms after attempt " + attempts + " under " + retry);
        }
    }

    private boolean counts(Failure failure, Copy copy) {
        return (failure.confirmedAt != 0 || failure.at > history.startedAt())
                && failure.at > copy.inbox.forgivenAt.getOrDefault(copy.group(), 0L);
    }
}
