package io.waybill.compatibility.history;

import io.waybill.compatibility.history.Attempt.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What the clients did and saw, in order. A client writes here before it sends or acknowledges. */
public final class History {
    private static final int LATEST_SHOWN = 3;

    private record Group(String inbox, String name) {}

    private final Map<String, List<String>> inboxes = new LinkedHashMap<>();
    private final Map<Letter, Attempt> sends = new LinkedHashMap<>();
    private final List<Delivery> deliveries = new ArrayList<>();
    private final Map<Group, Integer> highestTaken = new HashMap<>();
    private final Map<String, Integer> errors = new TreeMap<>();

    /** All that is sent to the destination is owed to this queue or durable subscription. */
    public synchronized void owe(String destination, String inbox) {
        inboxes.computeIfAbsent(destination, any -> new ArrayList<>()).add(inbox);
    }

    public synchronized void sending(Letter letter, Attempt attempt) {
        if (sends.putIfAbsent(letter, attempt) != null) {
            throw new IllegalArgumentException(letter + " was sent before");
        }
    }

    public synchronized void received(
            String inbox, String consumer, Letter letter, boolean redelivered, boolean intact, Attempt settlement) {
        deliveries.add(
                new Delivery(inbox, consumer, letter, redelivered, intact, settlement, System.currentTimeMillis()));
    }

    /** The consumer has asked the broker to settle it, whatever came of that. */
    synchronized void taken(String inbox, Letter letter) {
        highestTaken.merge(new Group(inbox, letter.group()), letter.number(), Math::max);
    }

    /** An exception that an application had to handle. It breaks no promise, but the summary counts it. */
    synchronized void failed(String call, Exception cause) {
        errors.merge(call + ": " + cause.getClass().getSimpleName(), 1, Integer::sum);
    }

    /** How many numbers the slowest inbox of the letter's group has yet to take to reach it. */
    synchronized int distanceTo(Letter letter) {
        return inboxesOf(letter).stream()
                .mapToInt(inbox -> letter.number() - highestTaken.getOrDefault(new Group(inbox, letter.group()), 0))
                .max()
                .orElseThrow();
    }

    /** The last few deliveries of the letter's group, which show where it stands still. */
    synchronized List<Delivery> latestOfGroup(Letter letter) {
        List<Delivery> all = deliveries.stream()
                .filter(each -> each.letter().destination().equals(letter.destination())
                        && each.letter().group().equals(letter.group()))
                .toList();
        return all.subList(Math.max(0, all.size() - LATEST_SHOWN), all.size());
    }

    synchronized List<String> inboxesOf(Letter letter) {
        return List.copyOf(inboxes.getOrDefault(letter.destination(), List.of()));
    }

    synchronized Map<Letter, Attempt> sends() {
        return new LinkedHashMap<>(sends);
    }

    synchronized List<Delivery> deliveries() {
        return List.copyOf(deliveries);
    }

    public synchronized String summary() {
        return "%d sends confirmed, %d in doubt, %d rolled back; %d deliveries, %d marked as redelivered; exceptions: %s"
                .formatted(
                        count(Outcome.CONFIRMED),
                        count(Outcome.IN_DOUBT),
                        count(Outcome.ABANDONED),
                        deliveries.size(),
                        deliveries.stream().filter(Delivery::redelivered).count(),
                        errors);
    }

    private long count(Outcome outcome) {
        return sends.values().stream().filter(attempt -> attempt.is(outcome)).count();
    }
}
