package io.waybill.simulation.history;

import io.waybill.core.engine.Delivery;
import io.waybill.core.engine.Subscription;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.Policies;
import io.waybill.core.port.Clock;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.state.BrokerState;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Everything that crossed the broker's edge. A request counts from when the engine gets it, and an answer or delivery
 * from when the engine lets it go, since from then on a client may have it.
 */
public final class SimulationHistory {

    public final List<ObservedMessage> letters = new ArrayList<>();
    public final List<ObservedBacklog> inboxes = new ArrayList<>();
    public final List<ObservedCommit> commits = new ArrayList<>();

    private final Clock clock;
    private final Policies policies;
    private final Map<String, ObservedMessage> byId = new HashMap<>();
    private final List<HistoryObserver> observers = new ArrayList<>();
    private final BitSet redrives = new BitSet();
    private final Map<Long, Long> redriveActors = new HashMap<>();
    private long now;
    private long startedAt;

    public SimulationHistory(Clock clock, Policies policies) {
        this.clock = clock;
        this.policies = policies;
    }

    public void observe(HistoryObserver observer) {
        observers.add(observer);
    }

    /** A moment later than any before. */
    public long now() {
        return ++now;
    }

    public long nowMs() {
        return clock.wallMs();
    }

    /** When the present process started. */
    public long startedAt() {
        return startedAt;
    }

    public void started(BrokerState state) {
        startedAt = now();
        // Sequences that a crash took from the log are used again.
        redrives.clear(Math.toIntExact(state.sequence()), Integer.MAX_VALUE);
        observers.forEach(observer -> observer.started(state));
    }

    /** The one look at the log: nothing on the wire tells a redriven message from one that was taken back by force. */
    public void logged(LogRecord record) {
        redrives.set(Math.toIntExact(record.sequence()), record.change() instanceof Change.Redriven);
        if (record.change() instanceof Change.Redriven) {
            redriveActors.put(record.sequence(), record.actor());
        }
    }

    /** Each request of an operator is an actor of its own. */
    public boolean isOneRedrive(MessageCopy one, MessageCopy other) {
        return redriveActors.get(one.sequence).equals(redriveActors.get(other.sequence));
    }

    public void finished(BrokerState state) {
        observers.forEach(observer -> observer.finished(state));
    }

    public DestinationPolicy policyOf(Destination destination) {
        return policies.of(destination);
    }

    public ObservedBacklog inbox(ObservedBacklog.Kind kind, String name, Destination destination) {
        ObservedBacklog inbox = new ObservedBacklog(kind, name, destination, policies.of(destination));
        inbox.askedForAt = now();
        inbox.askedForAtMs = nowMs();
        inboxes.add(inbox);
        return inbox;
    }

    public ObservedBacklog queue(Destination queue) {
        return inboxes.stream()
                .filter(inbox -> inbox.destination.equals(queue))
                .findFirst()
                .orElseThrow();
    }

    public ObservedMessage write(Message message) {
        ObservedMessage letter = new ObservedMessage(message);
        letters.add(letter);
        byId.put(message.id().toString(), letter);
        return letter;
    }

    /** By the id that applications see. */
    public ObservedMessage letter(MessageId id) {
        ObservedMessage letter = byId.get(id.toString());
        if (letter == null) {
            throw new AssertionError("nobody sent " + id);
        }
        return letter;
    }

    public void sending(ObservedMessage letter, boolean transacted) {
        letter.lastSentAt = now();
        if (letter.firstSentAt == 0) {
            letter.firstSentAt = letter.lastSentAt;
        }
        letter.chances += transacted ? 0 : 1;
    }

    public void answered(ObservedMessage letter, boolean accepted) {
        if (!accepted) {
            letter.chances--;
        } else if (letter.confirmedAt == 0) {
            letter.confirmedAt = now();
        }
    }

    public ObservedCommit committing(List<ObservedMessage> sent, List<MessageCopy> acknowledged) {
        ObservedCommit commit = new ObservedCommit(sent, acknowledged);
        commits.add(commit);
        sent.forEach(letter -> letter.chances++);
        for (MessageCopy copy : acknowledged) {
            copy.commit = commit;
            copy.consumed = true;
            copy.releasedAt = now();
        }
        return commit;
    }

    public void answered(ObservedCommit commit, boolean accepted) {
        commit.sent.forEach(letter -> answered(letter, accepted));
        for (MessageCopy copy : commit.acknowledged) {
            if (accepted) {
                settling(copy, true);
                settled(copy);
            } else if (copy.commit == commit) {
                copy.commit = null;
                copy.consumed = false;
                rolledBack(copy);
            }
        }
    }

    /** An open consumer keeps what its transaction had acknowledged. */
    public void rolledBack(MessageCopy copy) {
        if (copy.holder != null && !copy.holder.open) {
            release(copy);
        }
    }

    public ObservedConsumer subscribed(ObservedBacklog inbox, Subscription subscription, Runnable noticeEviction) {
        inbox.seats.removeIf(seat -> !seat.open && seat.held.isEmpty());
        ObservedConsumer seat = new ObservedConsumer(inbox, subscription, now(), noticeEviction);
        inbox.seats.add(seat);
        return seat;
    }

    /** The consumer gives back all but what its transaction acknowledged, and its application saw only some. */
    public void closed(ObservedConsumer seat, List<MessageCopy> seen, List<MessageCopy> inTransaction) {
        seat.open = false;
        for (MessageCopy copy : List.copyOf(seat.held)) {
            if (!inTransaction.contains(copy)) {
                copy.timesSeen -= seen.contains(copy) ? 0 : 1;
                release(copy);
            }
        }
    }

    public void disconnected(ObservedConsumer seat) {
        seat.open = false;
        List.copyOf(seat.held).forEach(this::release);
    }

    public MessageCopy delivered(ObservedConsumer seat, Delivery delivery, Message message) {
        seat.inbox.seats.forEach(each -> each.noticeEviction.run());
        ObservedMessage letter = letter(message.id());
        boolean redriven = redrives.get(Math.toIntExact(delivery.sequence()));
        MessageCopy copy = copy(letter, seat.inbox, delivery.sequence(), redriven);
        observers.forEach(observer -> observer.delivering(seat, copy, delivery, message));
        if (copy.commit != null) {
            copy.commit.returned = copy;
        }
        release(copy);
        seat.held.add(copy);
        copy.holder = seat;
        copy.commit = null;
        copy.settledAt = 0;
        copy.consumed = false;
        copy.timesSeen++;
        copy.lastDeliveredAt = now();
        copy.lastDeliveredAtMs = nowMs();
        copy.lastSelector = seat.subscription.selector();
        return copy;
    }

    public void settling(MessageCopy copy, boolean consumed) {
        release(copy);
        copy.settledAt = now();
        copy.consumed = consumed;
    }

    public void settled(MessageCopy copy) {
        copy.confirmedAt = now();
    }

    public ObservedRejection failing(MessageCopy copy, boolean alone) {
        release(copy);
        ObservedRejection failure = new ObservedRejection(now(), nowMs(), alone);
        copy.failures.add(failure);
        return failure;
    }

    public void timedOut(ObservedConsumer seat) {
        disconnected(seat);
        observers.forEach(observer -> observer.timedOut(seat));
    }

    public void browsed(ObservedBrowse browse) {
        observers.forEach(observer -> observer.browsed(browse));
    }

    private void release(MessageCopy copy) {
        if (copy.holder != null) {
            copy.holder.longestHoldMs = Math.max(copy.holder.longestHoldMs, nowMs() - copy.lastDeliveredAtMs);
            copy.holder.held.remove(copy);
            copy.holder = null;
            copy.releasedAt = now();
        }
    }

    private static MessageCopy copy(ObservedMessage letter, ObservedBacklog inbox, long sequence, boolean redriven) {
        for (MessageCopy copy : letter.copies) {
            if (copy.inbox == inbox && copy.sequence == sequence) {
                return copy;
            }
        }
        MessageCopy copy = new MessageCopy(letter, inbox, sequence, redriven);
        letter.copies.add(copy);
        inbox.copiesOf(copy.group()).add(copy);
        return copy;
    }
}
