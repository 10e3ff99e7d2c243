package io.waybill.core.engine.queue;

import io.waybill.core.record.Attempts;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One backlog's subscribers, and whose turn it is. */
public final class QueueConsumers {

    private final List<QueueConsumer> consumers = new ArrayList<>();
    private final List<SelectorCursor> selective = new ArrayList<>();
    private @Nullable QueueConsumer exclusive;
    private int topPriority = Integer.MIN_VALUE;
    private int atTopPriority;
    private int turn;

    public List<QueueConsumer> all() {
        return consumers;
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
        consumers.add(consumer);
        enter(consumer);
    }

    void remove(QueueConsumer consumer) {
        int index = consumers.indexOf(consumer);
        consumers.remove(index);
        if (index < turn) {
            turn--;
        }
        selective.remove(consumer.cursor);
        atTopPriority -= consumer.priority() == topPriority ? 1 : 0;
        if (atTopPriority == 0 || consumer == exclusive) {
            elect();
        }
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
        QueueConsumer best = null;
        for (int i = 0; i < consumers.size(); i++) {
            QueueConsumer candidate = consumers.get((turn + i) % consumers.size());
            if ((best == null || isBetter(candidate, best, group))
                    && isActive(candidate)
                    && could.test(candidate)
                    && candidate.accepts(next)) {
                best = candidate;
                if (best.priority() == topPriority
                        && !best.isRetrying()
                        && (!group.isNamed() || best.groupsOwned == 0)) {
                    break;
                }
            }
        }
        return best;
    }

    void passTurn(QueueConsumer served) {
        int at = turn % consumers.size();
        while (consumers.get(at) != served) {
            at = (at + 1) % consumers.size();
        }
        turn = at + 1;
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
