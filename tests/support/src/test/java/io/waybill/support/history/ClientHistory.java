package io.waybill.support.history;

import io.waybill.support.history.UnitOfWork.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** What the clients did and saw. A client writes here what it asks for before it asks, and the answer afterwards. */
public final class ClientHistory {
    record FailedCall(UnitOfWork work, String exception, long atUs) {}

    final Map<ProducedMessage, UnitOfWork> sends = new LinkedHashMap<>();
    final List<SeenDelivery> deliveries = new ArrayList<>();
    final List<Disruption> disruptions = new ArrayList<>();
    final List<FailedCall> failedCalls = new ArrayList<>();

    /** Each with the broker's own words on it. */
    final Map<ProducedMessage, String> deadLetters = new LinkedHashMap<>();

    final Map<QueuedCopy, String> leftOnBroker = new LinkedHashMap<>();

    /** The subscriptions that still held messages at the end. */
    final Set<MessageSource> notEmptied = new HashSet<>();

    /** The oldest message of each group that stood still, and when the run gave up on it. */
    final Map<QueuedCopy, Long> stalls = new LinkedHashMap<>();

    /** Violations that need no more of the history than one client has. */
    final List<Violation> reported = new ArrayList<>();

    private final Map<String, List<MessageSource>> sources = new HashMap<>();
    private final UnprocessedMessages backlog = new UnprocessedMessages();
    private final Map<String, Long> counts = new TreeMap<>();

    public static long nowUs() {
        return EventClock.nowUs();
    }

    public synchronized void declare(MessageSource source) {
        List<MessageSource> all = sources.computeIfAbsent(source.destination(), any -> new ArrayList<>());
        if (!all.contains(source)) {
            all.add(source);
        }
    }

    public synchronized void sending(UnitOfWork work, ProducedMessage message) {
        if (sends.putIfAbsent(message, work) != null) {
            throw new IllegalArgumentException(message + " was sent before");
        }
        work.sent.add(message);
    }

    public void received(UnitOfWork work, MessageSource source, String body, boolean redelivered) {
        ProducedMessage message = ProducedMessage.namedIn(body);
        boolean intact = message.body().equals(body);
        synchronized (this) {
            SeenDelivery delivery =
                    new SeenDelivery(new QueuedCopy(source, message), redelivered, intact, work, EventClock.nowUs());
            deliveries.add(delivery);
            work.received.add(delivery);
            count("deliveries", 1);
            count("redeliveries", redelivered ? 1 : 0);
        }
    }

    /** From now on it may take effect. */
    public synchronized void asking(UnitOfWork work) {
        work.outcome = Outcome.IN_DOUBT;
        work.askedUs = Math.min(work.askedUs, EventClock.nowUs());
    }

    /** No answer will come. */
    public synchronized void unanswered(UnitOfWork work, String remark) {
        end(work, Outcome.IN_DOUBT, remark);
        count("commits in doubt", work.transacted ? 1 : 0);
    }

    public synchronized void confirmed(UnitOfWork work) {
        end(work, Outcome.CONFIRMED, "");
        work.sent.forEach(message -> copiesOf(message).forEach(backlog::add));
        count("confirmed sends", work.sent.size());
        count("confirmed acknowledgements", work.received.size());
    }

    public synchronized void rolledBack(UnitOfWork work, String why) {
        end(work, Outcome.ROLLED_BACK, why);
        count("sends rolled back", work.sent.size());
    }

    /** Ends the work, unless it has ended: in doubt if it was asked for, and else as rolled back. */
    public synchronized void failed(UnitOfWork work, Exception exception) {
        if (work.is(Outcome.OPEN)) {
            rolledBack(work, exception.toString());
        } else if (work.endedUs == EventClock.NEVER) {
            unanswered(work, exception.toString());
        }
        noteFailedCall(work, exception);
    }

    public synchronized void noteFailedCall(UnitOfWork work, Exception exception) {
        failedCalls.add(new FailedCall(work, exception.toString(), EventClock.nowUs()));
        count("failed calls", 1);
    }

    /** Call it before the fault strikes. */
    public synchronized Disruption disrupting(String description, Set<String> connections) {
        Disruption disruption = new Disruption(description, connections);
        disruptions.add(disruption);
        return disruption;
    }

    public synchronized void deadLettered(ProducedMessage message, String cause) {
        deadLetters.put(message, cause);
        // A dead letter does not say which subscription it left.
        if (copiesOf(message).size() == 1) {
            backlog.remove(copiesOf(message).get(0));
        }
    }

    public synchronized void leftOnBroker(MessageSource source, ProducedMessage message, String explanation) {
        leftOnBroker.put(new QueuedCopy(source, message), explanation);
    }

    public synchronized void notEmptied(MessageSource subscription, String state) {
        notEmptied.add(subscription);
        report(Violation.Kind.STALL, subscription + " was never emptied: " + state);
    }

    public synchronized void report(Violation.Kind kind, String evidence) {
        reported.add(new Violation(kind, EventClock.show(EventClock.nowUs()) + " " + evidence));
    }

    /** How many messages of these sources were confirmed before that time, and are still not processed. */
    public synchronized int unprocessed(long beforeUs, Predicate<MessageSource> which) {
        return overdue(beforeUs, which).size();
    }

    /** Records the groups of those messages as standing still. */
    public synchronized void stalled(long beforeUs, Predicate<MessageSource> which) {
        for (QueuedCopy copy : overdue(beforeUs, which)) {
            if (!backlog.isStalled(copy.group())) {
                stalls.put(copy, EventClock.nowUs());
                backlog.giveUp(copy.group());
            }
        }
    }

    public synchronized boolean isStalled(String destination, String group) {
        return sourcesOf(destination).stream()
                .anyMatch(source -> backlog.isStalled(new QueuedCopy.Group(source, group)));
    }

    /** Of the destination's slowest source. */
    public synchronized int backlog(String destination) {
        return sourcesOf(destination).stream().mapToInt(backlog::size).max().orElse(0);
    }

    public synchronized void count(String what, int more) {
        counts.merge(what, (long) more, Long::sum);
    }

    /** How often each thing has happened. */
    public synchronized Map<String, Long> counts() {
        Map<String, Long> all = new TreeMap<>(counts);
        all.put("dead letters", (long) deadLetters.size());
        return all;
    }

    public synchronized List<String> faults() {
        return disruptions.stream().map(Disruption::toString).toList();
    }

    public synchronized long confirmedSends() {
        return counts.getOrDefault("confirmed sends", 0L);
    }

    List<QueuedCopy> copiesOf(ProducedMessage message) {
        return sourcesOf(message.destination()).stream()
                .map(source -> new QueuedCopy(source, message))
                .toList();
    }

    private List<MessageSource> sourcesOf(String destination) {
        return sources.getOrDefault(destination, List.of());
    }

    private List<QueuedCopy> overdue(long beforeUs, Predicate<MessageSource> which) {
        return backlog.confirmedBefore(beforeUs).stream()
                .filter(copy -> which.test(copy.source()))
                .toList();
    }

    private void end(UnitOfWork work, Outcome outcome, String remark) {
        work.outcome = outcome;
        work.remark = remark;
        work.endedUs = EventClock.nowUs();
        if (work.mayHaveTakenEffect()) {
            work.received.forEach(delivery -> backlog.remove(delivery.copy()));
        }
    }
}
