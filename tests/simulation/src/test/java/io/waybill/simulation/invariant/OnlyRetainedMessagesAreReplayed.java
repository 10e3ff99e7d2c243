package io.waybill.simulation.invariant;

import io.waybill.core.policy.Retention;
import io.waybill.core.state.BrokerState;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.history.ObservedMessage;
import io.waybill.simulation.history.SimulationHistory;
import java.util.List;

/** A new retroactive subscription gets what its topic must have retained and no more, and any other gets nothing old. */
public record OnlyRetainedMessagesAreReplayed(SimulationHistory history) implements HistoryObserver {

    @Override
    public void finished(BrokerState state) {
        for (ObservedBacklog backlog : history.backlogs) {
            if (backlog.destination.isTopic()) {
                check(backlog, backlog.retroactive ? backlog.policy.retention() : null);
            }
        }
    }

    private void check(ObservedBacklog backlog, Retention retention) {
        List<ObservedMessage> earlier = history.sentMessages.stream()
                .filter(sent -> sent.message.destination().equals(backlog.destination))
                .filter(sent -> sent.firstSentAt < backlog.askedForAt && sent.chances > 0)
                .toList();
        long replayed = earlier.stream()
                .filter(sent -> sent.firstSentAt == sent.lastSentAt)
                .filter(sent -> sent.wasConfirmedBefore(backlog.askedForAt) && reached(sent, backlog))
                .count();
        if (replayed > (retention == null ? 0 : retention.count())) {
            throw new InvariantViolation(this, backlog + " got " + replayed + " old messages under " + retention);
        }
        // A restart can undo a durable subscription, which is then made again at a moment that the client cannot know.
        if (retention != null && backlog.kind == ObservedBacklog.Kind.PLAIN_SUBSCRIPTION && backlog.isThere()) {
            for (ObservedMessage sent : earlier) {
                if (!reached(sent, backlog) && isOwed(sent, backlog) && isRetained(sent, earlier, backlog, retention)) {
                    throw new InvariantViolation(
                            this, sent + " was not replayed to " + backlog + " under " + retention);
                }
            }
        }
    }

    private static boolean isOwed(ObservedMessage sent, ObservedBacklog backlog) {
        return sent.message.persistent()
                && !sent.damaged
                && sent.wasConfirmedBefore(backlog.askedForAt)
                && !sent.expires()
                && sent.matches(backlog.selector);
    }

    private static boolean isRetained(
            ObservedMessage sent, List<ObservedMessage> earlier, ObservedBacklog backlog, Retention retention) {
        List<ObservedMessage> itAndPerhapsNewer = earlier.stream()
                .filter(other -> !other.wasConfirmedBefore(sent.firstSentAt))
                .toList();
        long bytes = itAndPerhapsNewer.stream()
                .mapToLong(each -> each.message.size())
                .sum();
        return itAndPerhapsNewer.size() <= retention.count()
                && bytes <= retention.bytes()
                && backlog.askedForAtMs - sent.message.timestampMs() <= retention.ageMs();
    }

    private static boolean reached(ObservedMessage sent, ObservedBacklog backlog) {
        return sent.copies.stream().anyMatch(copy -> copy.backlog == backlog);
    }
}
