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
        for (ObservedBacklog inbox : history.inboxes) {
            if (inbox.destination.isTopic()) {
                check(inbox, inbox.retroactive ? inbox.policy.retention() : null);
            }
        }
    }

    private void check(ObservedBacklog inbox, Retention retention) {
        List<ObservedMessage> earlier = history.letters.stream()
                .filter(letter -> letter.message.destination().equals(inbox.destination))
                .filter(letter -> letter.firstSentAt < inbox.askedForAt && letter.chances > 0)
                .toList();
        long replayed = earlier.stream()
                .filter(letter -> letter.firstSentAt == letter.lastSentAt)
                .filter(letter -> letter.wasConfirmedBefore(inbox.askedForAt) && reached(letter, inbox))
                .count();
        if (replayed > (retention == null ? 0 : retention.count())) {
            throw new InvariantViolation(this, inbox + " got " + replayed + " old messages under " + retention);
        }
        // A restart can undo a durable subscription, which is then made again at a moment that the client cannot know.
        if (retention != null && inbox.kind == ObservedBacklog.Kind.PLAIN_SUBSCRIPTION && inbox.isThere()) {
            for (ObservedMessage letter : earlier) {
                if (!reached(letter, inbox) && isOwed(letter, inbox) && isRetained(letter, earlier, inbox, retention)) {
                    throw new InvariantViolation(
                            this, letter + " was not replayed to " + inbox + " under " + retention);
                }
            }
        }
    }

    private static boolean isOwed(ObservedMessage letter, ObservedBacklog inbox) {
        return letter.message.persistent()
                && letter.wasConfirmedBefore(inbox.askedForAt)
                && !letter.expires()
                && letter.matches(inbox.selector);
    }

    private static boolean isRetained(
            ObservedMessage letter, List<ObservedMessage> earlier, ObservedBacklog inbox, Retention retention) {
        List<ObservedMessage> itAndPerhapsNewer = earlier.stream()
                .filter(other -> !other.wasConfirmedBefore(letter.firstSentAt))
                .toList();
        long bytes = itAndPerhapsNewer.stream()
                .mapToLong(each -> each.message.size())
                .sum();
        return itAndPerhapsNewer.size() <= retention.count()
                && bytes <= retention.bytes()
                && inbox.askedForAtMs - letter.message.timestampMs() <= retention.ageMs();
    }

    private static boolean reached(ObservedMessage letter, ObservedBacklog inbox) {
        return letter.copies.stream().anyMatch(copy -> copy.inbox == inbox);
    }
}
