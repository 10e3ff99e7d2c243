package io.waybill.core.engine.queue;

import io.waybill.core.record.Attempts;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One backlog's subscribers, and whose turn it is. Dispatch looks only at those for which something may have changed. */
public final class QueueConsumers {
    /** A group goes to the consumer with the fewest among this many that could have it. */
    private static final int MAX_COMPARED = 64;

    private final List<QueueConsumer> consumers = new ArrayList<>();

    /** In the same order, those that have not been found without room since they last woke the backlog. */
    private final List<QueueConsumer> candidates = new ArrayList<>();

    /** Those that may have a group of their own to go on with, or a pull to end. */
    private final List<QueueConsumer> attended = new ArrayList<>(1);

    private final List<SelectorCursor> selective = new ArrayList<>();
    private @Nullable QueueConsumer exclusive;

    private int topPriority = Integer.MIN_VALUE;
    private int atTopPriority;
    private long arrivals;
    private long lastServed;
    private long singleReceivesInARow;

    /** How many it has looked at to make its choices. */
    long looks;

    /** Oldest first. */
    public List<QueueConsumer> all() {
        return consumers;
    }

    /** How many of the last to end took one message and gave back the rest. */
    public long singleReceivesInARow() {
        return singleReceivesInARow;
    }

    public void noteEnded(boolean singleReceive) {
        singleReceivesInARow = singleReceive ? singleReceivesInARow + 1 : 0;
    }

    /** The findings of those with a selector. */
    List<SelectorCursor> selective() {
        return selective;
    }

    /** Those among whom groups can be shared evenly. */
    List<QueueConsumer> peers() {
        return consumers.stream()
                .filter(each -> isActive(each) && each.priority() == topPriority && each.cursor == null)
                .toList();
    }

    @Nullable
    QueueConsumer exclusive() {
        return exclusive;
    }

    void add(QueueConsumer consumer) {
        consumer.arrival = ++arrivals;
        consumers.add(consumer);
        enter(consumer);
        woken(consumer);
    }

    void remove(QueueConsumer consumer) {
        consumers.remove(countUpTo(consumers, consumer.arrival) - 1);
        if (consumer.isCandidate) {
            candidates.remove(countUpTo(candidates, consumer.arrival) - 1);
        }
        if (consumer.cursor != null) {
            selective.remove(consumer.cursor);
        }
        if (consumers.isEmpty()) {
            attended.clear();
        }
        atTopPriority -= consumer.priority() == topPriority ? 1 : 0;
        if (atTopPriority == 0 || consumer == exclusive) {
            elect();
        }
    }

    /** It may have room again, or has asked for something. */
    void woken(QueueConsumer consumer) {
        if (!consumer.isCandidate && consumer.open) {
            consumer.isCandidate = true;
            candidates.add(countUpTo(candidates, consumer.arrival), consumer);
        }
        attend(consumer);
    }

    void attend(QueueConsumer consumer) {
        if (!consumer.isAttended) {
            consumer.isAttended = true;
            attended.add(consumer);
        }
    }

    List<QueueConsumer> attended() {
        return attended;
    }

    /** Tells those that it attends that there is nothing more, and goes on attending the ones that still wait. */
    void nothingMore() {
        int count = attended.size();
        for (int i = 0; i < count; i++) {
            QueueConsumer consumer = attended.get(i);
            consumer.isAttended = false;
            if (consumer.open && (consumer.port.nothingMore() || (consumer.ready.size() > 0 && consumer.hasRoom()))) {
                attend(consumer);
            }
        }
        attended.subList(0, count).clear();
    }

    /** Whether it may be given messages at all. */
    public boolean isActive(QueueConsumer consumer) {
        return consumer.isOpen() && (exclusive == null || exclusive == consumer);
    }

    /** Whether an active subscriber is the only one. */
    boolean isAlone(QueueConsumer consumer) {
        return exclusive == consumer || consumers.size() == 1;
    }

    /**
     * Who gets an entry, of those that could and have room: the one with the highest priority, then one that is not
     * busy retrying, then (for a named group) the one with the fewest groups, then the next in turn.
     */
    @Nullable
    QueueConsumer choose(Group group, Attempts next, Predicate<QueueConsumer> could) {
        if (exclusive != null) {
            return exclusive.isOpen() && could.test(exclusive) && exclusive.accepts(next) ? exclusive : null;
        }
        QueueConsumer best = null;
        int compared = 0;
        int count = candidates.size();
        int from = countUpTo(candidates, lastServed);
        int at = from;
        boolean anyFull = false;
        for (; at < from + count && compared < MAX_COMPARED; at++) {
            QueueConsumer candidate = candidates.get(at % count);
            looks++;
            if ((best == null || isBetter(candidate, best, group)) && candidate.isOpen() && could.test(candidate)) {
                if (candidate.accepts(next)) {
                    best = candidate;
                } else if (count > 1 && !candidate.hasRoom()) {
                    candidate.isCandidate = false;
                    anyFull = true;
                }
            }
            if (best != null && best.priority() == topPriority && !best.isRetrying()) {
                compared = !group.isNamed() || best.groupsOwned == 0 ? MAX_COMPARED : compared + 1;
            }
        }
        if (anyFull) {
            // Only where it has looked, which may have gone round the end.
            candidates.subList(from, Math.min(at, count)).removeIf(each -> !each.isCandidate);
            candidates.subList(0, Math.max(0, at - count)).removeIf(each -> !each.isCandidate);
        }
        return best;
    }

    /** How many of them came no later than that. */
    private static int countUpTo(List<QueueConsumer> oldestFirst, long arrival) {
        int low = 0;
        for (int high = oldestFirst.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (oldestFirst.get(middle).arrival <= arrival) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    void passTurn(QueueConsumer served) {
        lastServed = served.arrival;
    }

    private static boolean isBetter(QueueConsumer candidate, QueueConsumer best, Group group) {
        if (candidate.priority() != best.priority()) {
            return candidate.priority() > best.priority();
        }
        return candidate.isRetrying() != best.isRetrying()
                ? best.isRetrying()
                : group.isNamed() && candidate.groupsOwned < best.groupsOwned;
    }

    void elect() {
        exclusive = null;
        topPriority = Integer.MIN_VALUE;
        atTopPriority = 0;
        selective.clear();
        consumers.forEach(this::enter);
    }

    /** The exclusive subscriber with the highest priority leads, and of equals the one that came first. */
    private void enter(QueueConsumer consumer) {
        atTopPriority = consumer.priority() > topPriority ? 0 : atTopPriority;
        topPriority = Math.max(topPriority, consumer.priority());
        atTopPriority += consumer.priority() == topPriority ? 1 : 0;
        if (consumer.isExclusive() && (exclusive == null || consumer.priority() > exclusive.priority())) {
            exclusive = consumer;
        }
        if (consumer.cursor != null) {
            selective.add(consumer.cursor);
        }
    }
}
