package io.waybill.simulation.history;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.DamagedId;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.Policies;
import io.waybill.core.port.Clock;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.LogRecord;
import io.waybill.core.state.BrokerState;
import io.waybill.simulation.process.ProcessObserver;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Everything that crossed the broker's edge. A request counts from when the engine gets it, and an answer or delivery
 * from when the engine lets it go, since from then on a client may have it.
 */
public final class SimulationHistory implements ProcessObserver {

    public final List<ObservedMessage> sentMessages = new ArrayList<>();
    public final List<ObservedBacklog> backlogs = new ArrayList<>();
    public final List<ObservedCommit> commits = new ArrayList<>();

    private final Clock clock;
    private final Policies policies;
    private final Map<String, ObservedMessage> byId = new HashMap<>();
    private final List<HistoryObserver> observers = new ArrayList<>();
    private final BitSet redrives = new BitSet();
    private final Map<Long, Long> redriveActors = new HashMap<>();
    /** The message that each record stores, or is a note about. */
    private final Map<Long, ObservedMessage> byRecord = new HashMap<>();

    private long checkpointed;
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

    /** Nothing on the wire tells a redriven message from one that was taken back by force, or whose record is damaged. */
    @Override
    public void logged(LogRecord record) {
        byRecord.remove(record.sequence());
        if (record.change() instanceof Change.Stored stored) {
            byRecord.put(record.sequence(), byId.get(stored.message().id().toString()));
        } else if (record.change() instanceof Change.DeadLettered dead) {
            byRecord.put(record.sequence(), messageOf(dead.entry()));
        } else if (record.change() instanceof Change.Redriven moved) {
            byRecord.put(record.sequence(), messageOf(moved.entry()));
        } else if (record.change() instanceof Change.AttemptEnded ended
                && ended.notBeforeMs() == Change.AttemptEnded.QUARANTINED
                && messageOf(ended.entry()) != null) {
            observers.forEach(observer -> observer.quarantined(messageOf(ended.entry())));
        }
        redrives.set(Math.toIntExact(record.sequence()), record.change() instanceof Change.Redriven);
        if (record.change() instanceof Change.Redriven) {
            redriveActors.put(record.sequence(), record.actor());
        }
    }

    /** Null for one that no client keeps track of. */
    private ObservedMessage messageOf(EntryRefs entry) {
        return byRecord.get(entry.messages()[0]);
    }

    @Override
    public void checkpointed(long sequence) {
        checkpointed = sequence;
    }

    public long checkpointed() {
        return checkpointed;
    }

    @Override
    public void worked(long units, long records) {
        observers.forEach(observer -> observer.worked(units, records));
    }

    public void damaged(long record) {
        Optional.ofNullable(byRecord.get(record)).ifPresent(sent -> sent.damaged = true);
    }

    public void skipping(String damagedId) {
        Optional.ofNullable(byRecord.get(DamagedId.sequenceOf(damagedId))).ifPresent(sent -> sent.skipped = true);
    }

    /** Each request of an operator is an actor of its own. */
    public boolean isOneRedrive(ExpectedCopy one, ExpectedCopy other) {
        return redriveActors.get(one.sequence).equals(redriveActors.get(other.sequence));
    }

    public void finished(BrokerState state) {
        observers.forEach(observer -> observer.finished(state));
    }

    public DestinationPolicy policyOf(Destination destination) {
        return policies.of(destination);
    }

    public ObservedBacklog backlog(ObservedBacklog.Kind kind, String name, Destination destination) {
        ObservedBacklog backlog = new ObservedBacklog(kind, name, destination, policies.of(destination));
        backlog.askedForAt = now();
        backlog.askedForAtMs = nowMs();
        backlogs.add(backlog);
        return backlog;
    }

    public ObservedBacklog queue(Destination queue) {
        return backlogs.stream()
                .filter(backlog -> backlog.destination.equals(queue))
                .findFirst()
                .orElseThrow();
    }

    public ObservedMessage write(Message message) {
        ObservedMessage sent = new ObservedMessage(message);
        sentMessages.add(sent);
        byId.put(message.id().toString(), sent);
        return sent;
    }

    /** By the id that applications see. */
    public ObservedMessage sent(MessageId id) {
        ObservedMessage sent = byId.get(id.toString());
        if (sent == null) {
            throw new AssertionError("nobody sent " + id);
        }
        return sent;
    }

    public void sending(ObservedMessage sent, boolean transacted) {
        sent.lastSentAt = now();
        if (sent.firstSentAt == 0) {
            sent.firstSentAt = sent.lastSentAt;
        }
        sent.chances += transacted ? 0 : 1;
    }

    public void answered(ObservedMessage sent, boolean accepted) {
        if (!accepted) {
            sent.chances--;
        } else if (sent.confirmedAt == 0) {
            sent.confirmedAt = now();
        }
    }

    public ObservedCommit committing(List<ObservedMessage> sent, List<ExpectedCopy> acknowledged) {
        ObservedCommit commit = new ObservedCommit(sent, acknowledged);
        commits.add(commit);
        sent.forEach(each -> each.chances++);
        for (ExpectedCopy copy : acknowledged) {
            copy.commit = commit;
            copy.consumed = true;
            copy.releasedAt = now();
        }
        return commit;
    }

    public void answered(ObservedCommit commit, boolean accepted) {
        commit.sent.forEach(each -> answered(each, accepted));
        for (ExpectedCopy copy : commit.acknowledged) {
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
    public void rolledBack(ExpectedCopy copy) {
        if (copy.holder != null && !copy.holder.open) {
            release(copy);
        }
    }

    public ObservedConsumer subscribed(ObservedBacklog backlog, Subscription subscription, Runnable noticeEviction) {
        backlog.consumers.removeIf(consumer -> !consumer.open && consumer.held.isEmpty());
        ObservedConsumer consumer = new ObservedConsumer(backlog, subscription, now(), noticeEviction);
        backlog.consumers.add(consumer);
        return consumer;
    }

    /** The consumer gives back all but what its transaction acknowledged, and its application saw only some. */
    public void closed(ObservedConsumer consumer, List<ExpectedCopy> seen, List<ExpectedCopy> inTransaction) {
        consumer.open = false;
        for (ExpectedCopy copy : List.copyOf(consumer.held)) {
            if (!inTransaction.contains(copy)) {
                copy.timesSeen -= seen.contains(copy) ? 0 : 1;
                release(copy);
            }
        }
    }

    public void disconnected(ObservedConsumer consumer) {
        consumer.open = false;
        List.copyOf(consumer.held).forEach(this::release);
    }

    public ExpectedCopy delivered(ObservedConsumer consumer, Delivery delivery, Message message) {
        consumer.backlog.consumers.forEach(each -> each.noticeEviction.run());
        ObservedMessage sent = sent(message.id());
        boolean redriven = redrives.get(Math.toIntExact(delivery.sequence()));
        ExpectedCopy copy = copy(sent, consumer.backlog, delivery.sequence(), redriven);
        observers.forEach(observer -> observer.delivering(consumer, copy, delivery, message));
        if (copy.commit != null) {
            copy.commit.returned = copy;
        }
        release(copy);
        consumer.held.add(copy);
        copy.holder = consumer;
        copy.commit = null;
        copy.settledAt = 0;
        copy.consumed = false;
        copy.timesSeen++;
        copy.lastDeliveredAt = now();
        copy.lastDeliveredAtMs = nowMs();
        copy.lastSelector = consumer.subscription.selector();
        return copy;
    }

    public void settling(ExpectedCopy copy, boolean consumed) {
        release(copy);
        copy.settledAt = now();
        copy.consumed = consumed;
    }

    public void settled(ExpectedCopy copy) {
        copy.confirmedAt = now();
    }

    public ObservedRejection failing(ExpectedCopy copy, boolean alone) {
        release(copy);
        ObservedRejection failure = new ObservedRejection(now(), nowMs(), alone);
        copy.failures.add(failure);
        return failure;
    }

    public void timedOut(ObservedConsumer consumer) {
        disconnected(consumer);
        observers.forEach(observer -> observer.timedOut(consumer));
    }

    public void browsed(ObservedBrowse browse) {
        observers.forEach(observer -> observer.browsed(browse));
    }

    private void release(ExpectedCopy copy) {
        if (copy.holder != null) {
            copy.holder.longestHoldMs = Math.max(copy.holder.longestHoldMs, nowMs() - copy.lastDeliveredAtMs);
            copy.holder.held.remove(copy);
            copy.holder = null;
            copy.releasedAt = now();
        }
    }

    private static ExpectedCopy copy(ObservedMessage sent, ObservedBacklog backlog, long sequence, boolean redriven) {
        for (ExpectedCopy copy : sent.copies) {
            if (copy.backlog == backlog && copy.sequence == sequence) {
                return copy;
            }
        }
        ExpectedCopy copy = new ExpectedCopy(sent, backlog, sequence, redriven);
        sent.copies.add(copy);
        backlog.copiesOf(copy.group()).add(copy);
        return copy;
    }
}
