package io.waybill.compatibility.load;

import io.waybill.compatibility.load.Work.State;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * What the clients did and were told. It throws at the first step that breaks a promise of docs/guarantees.md. A client
 * reports what it asks for before it asks, and what it was told afterwards.
 */
public final class History {

    private static final class Group {
        /** By number, those that were neither rolled back nor surely settled. */
        final TreeMap<Integer, Letter> open = new TreeMap<>();

        int sent;
        int highestDelivered;
        int highestSettled;
    }

    private final Map<String, Letter> letters = new HashMap<>();
    private final Map<String, Group> groups = new HashMap<>();
    private final Set<Work> inDoubt = new LinkedHashSet<>();
    private final Map<Lane, Integer> undelivered = new EnumMap<>(Lane.class);
    private final Map<String, Long> counts = new TreeMap<>();

    /** How often each thing has happened. */
    public synchronized Map<String, Long> counts() {
        Map<String, Long> all = new TreeMap<>(counts);
        all.put("units in doubt", (long) inDoubt.size());
        return all;
    }

    public synchronized long confirmedSends() {
        return counts.getOrDefault("confirmed sends", 0L);
    }

    synchronized void count(String what, int more) {
        counts.merge(what, (long) more, Long::sum);
    }

    /** The confirmed letters that have yet to be delivered. */
    synchronized int undelivered(Lane lane) {
        return undelivered.getOrDefault(lane, 0);
    }

    synchronized Letter write(Work work, Lane lane, String groupName, int fillerChars) {
        Group group = groups.computeIfAbsent(groupName, name -> new Group());
        Letter letter = new Letter(lane, groupName, ++group.sent, fillerChars, work);
        letters.put(letter.label(), letter);
        group.open.put(letter.number, letter);
        work.sent.add(letter);
        return letter;
    }

    synchronized void delivered(Work work, Lane lane, String text, boolean marked) {
        Letter letter = letters.get(Letter.labelIn(text));
        require(letter != null && letter.lane == lane, "was never sent", Letter.labelIn(text));
        require(letter.text().equals(text), "has another body", letter);
        require(letter.sentIn.mayHaveTakenEffect(), "was never committed", letter);
        if (letter.wasDelivered()) {
            require(letter.takenIn.state != State.DONE, "came back after a confirmed acknowledgement", letter);
            require(letter.takenIn.state != State.OPEN, "came again while a consumer held it", letter);
            require(marked, "came again unmarked", letter);
            count("redeliveries", 1);
        } else if (letter.sentIn.state == State.DONE) {
            undelivered.merge(lane, -1, Integer::sum);
        }
        checkOrder(letter, work);
        letter.takenIn = work;
        work.taken.add(letter);
    }

    private void checkOrder(Letter letter, Work work) {
        Group group = groups.get(letter.group);
        boolean strict = letter.lane == Lane.STRICT;
        // Only where a consumer holds several of a group may it start again from an earlier one.
        int passed = letter.wasDelivered() && !strict ? group.highestSettled : group.highestDelivered;
        require(letter.number >= passed, "came after number " + passed + " of its group", letter);
        for (Letter earlier : group.open.headMap(letter.number).values()) {
            if (earlier.isKnownToExist() && !earlier.mayBeSettled()) {
                require(!strict && earlier.takenIn == work, "overtook " + earlier, letter);
            }
        }
        group.highestDelivered = Math.max(group.highestDelivered, letter.number);
    }

    synchronized void asking(Work work) {
        work.state = State.IN_DOUBT;
        inDoubt.add(work);
    }

    synchronized void done(Work work) {
        work.state = State.DONE;
        inDoubt.remove(work);
        for (Letter letter : work.sent) {
            undelivered.merge(letter.lane, letter.wasDelivered() ? 0 : 1, Integer::sum);
        }
        for (Letter letter : work.taken) {
            require(letter.takenIn == work, "came back although " + work + " acknowledged it", letter);
            Group group = groups.get(letter.group);
            group.open.remove(letter.number);
            group.highestSettled = Math.max(group.highestSettled, letter.number);
        }
        count("confirmed sends", work.sent.size());
        count("confirmed acknowledgements", work.taken.size());
    }

    synchronized void undoing(Work work) {
        work.state = State.UNDONE;
        work.sent.forEach(letter -> groups.get(letter.group).open.remove(letter.number));
        count("sends rolled back", work.sent.size());
    }

    /** Call once the broker is empty and the clients have stopped. */
    synchronized void checkComplete() {
        for (Letter letter : letters.values()) {
            require(!letter.isKnownToExist() || letter.mayBeSettled(), "was lost", letter);
        }
        for (Work work : inDoubt) {
            Set<Boolean> tookEffect = new HashSet<>();
            work.sent.forEach(letter -> tookEffect.add(letter.wasDelivered()));
            work.taken.forEach(letter -> tookEffect.add(letter.takenIn == work));
            require(tookEffect.size() <= 1, "took effect in part", work);
        }
    }

    private static void require(boolean holds, String otherwise, Object subject) {
        if (!holds) {
            throw new AssertionError(subject + ": " + otherwise);
        }
    }
}
