package io.waybill.core.engine;

import com.carrotsearch.hppc.LongLongHashMap;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What one subscriber's selector has found in its backlog. Each message is read and judged once, and only when the
 * subscriber has room and nothing older to take, so a match is found behind any backlog.
 */
final class Matches {

    private static final int JUDGED_PER_TURN = 1024;

    /** The matches that wait in one group's chain. */
    static final class Lane {
        final Group group;
        long first;
        long rank;
        private int count;

        private Lane(Group group, long first, long rank) {
            this.rank = rank;
            this.group = group;
            this.first = first;
        }
    }

    final Seat seat;
    private final Subscriber subscriber;

    private final Engine engine;
    private final Dispatcher dispatcher;

    private final Entries entries;
    private final Cursor cursor;
    /** A bit for each position that matched, in words of 64. */
    private final LongLongHashMap matched = new LongLongHashMap();

    private final Map<Group, Lane> lanes = new HashMap<>();
    /** Lanes that have not been found blocked since their group last changed. */
    private final TreeSet<Lane> promising = new TreeSet<>(Comparator.comparingLong(lane -> lane.rank));

    /** The key that every match has, or {@link Entry#UNCORRELATED}. */
    private final int correlationKey;

    /** On a prioritized backlog, nothing is offered until what it held at the start has been judged. */
    private final long judgesFirstUntil;

    private int judged;

    Matches(Seat seat) {
        this.seat = seat;
        this.subscriber = seat.subscriber;
        this.dispatcher = seat.dispatcher;
        this.engine = dispatcher.engine;
        this.entries = dispatcher.backlog.entries();
        // A subscription has to see what it does not want, in order to drop it.
        String correlationId = dispatcher.destination().isTopic() ? null : subscriber.sieve.correlationId();
        this.correlationKey = correlationId == null ? Entry.UNCORRELATED : Entry.correlationKey(correlationId);
        LongUnaryOperator candidates = correlationId == null
                ? entries::firstFrom
                : dispatcher.correlations().search(correlationKey);
        this.cursor = new Cursor(dispatcher.backlog, candidates, engine.bodies, Long.MAX_VALUE, dispatcher::wake);
        this.judgesFirstUntil = dispatcher.backlog.nextPosition();
    }

    void startTurn() {
        judged = 0;
    }

    /** The lane with the oldest match that the subscriber may take now. If more may turn up, it wakes the dispatcher. */
    @Nullable
    Lane next() {
        if (dispatcher.policy.dispatch().prioritized() && !judgeAhead()) {
            return null;
        }
        do {
            while (!promising.isEmpty()) {
                Lane lane = promising.first();
                if (dispatcher.groups.mayTake(lane.group, lane.first, seat)) {
                    return lane;
                }
                promising.remove(lane);
            }
        } while (judgeOne());
        return null;
    }

    private boolean judgeAhead() {
        for (boolean more = true; more; ) {
            more = judgeOne();
        }
        return cursor.hasPassed(judgesFirstUntil - 1) || cursor.isAtEnd();
    }

    /** Whether this is the match that {@link #next} gave. */
    boolean offers(long position) {
        Lane lane = promising.isEmpty() ? null : promising.first();
        return lane != null && lane.first == position && dispatcher.groups.mayTake(lane.group, position, seat);
    }

    boolean isSearching() {
        return dispatcher.roster.isActive(seat)
                && (promising.isEmpty() || dispatcher.policy.dispatch().prioritized())
                && !cursor.isAtEnd();
    }

    /** Whether it is known not to match. */
    boolean rejects(long position) {
        return (correlationKey != Entry.UNCORRELATED && entries.correlationKey(position) != correlationKey)
                || (cursor.hasPassed(position) && !isMatch(position));
    }

    void linked(Group group, long position) {
        if (isMatch(position)) {
            Lane lane =
                    lanes.computeIfAbsent(group, unused -> new Lane(group, position, dispatcher.groups.rank(position)));
            promising.remove(lane);
            lane.first = Math.min(lane.first, position);
            lane.rank = dispatcher.groups.rank(lane.first);
            lane.count++;
            promising.add(lane);
        }
    }

    /** The entry is still in its chain during this call. */
    void unlinking(Group group, long position) {
        Lane lane = isMatch(position) ? lanes.get(group) : null;
        if (lane == null) {
            return;
        }
        promising.remove(lane);
        if (--lane.count == 0) {
            lanes.remove(group);
            return;
        }
        while (lane.first == position || !isMatch(lane.first)) {
            lane.first = entries.next(lane.first);
        }
        lane.rank = dispatcher.groups.rank(lane.first);
        promising.add(lane);
    }

    void changed(Group group) {
        Lane lane = lanes.get(group);
        if (lane != null) {
            promising.add(lane);
        }
    }

    void removed(long position) {
        if (isMatch(position) && matched.addTo(position / Long.SIZE, -bit(position)) == 0) {
            matched.remove(position / Long.SIZE);
        }
    }

    private boolean judgeOne() {
        if (judged >= JUDGED_PER_TURN) {
            dispatcher.wake();
            return false;
        }
        Cursor.Item item = cursor.poll();
        if (item == null) {
            return false;
        }
        judged++;
        long position = item.position();
        Group group = dispatcher.groups.chainOf(position);
        if (subscriber.sieve.selects(
                dispatcher.backlog, position, item.content().message())) {
            matched.addTo(position / Long.SIZE, bit(position));
            if (group != null) {
                linked(group, position);
            }
        } else if (group != null
                && dispatcher.backlog.definition().destination().isTopic()) {
            engine.exits.unwanted(dispatcher, position, subscriber.actor);
        } else if (group != null && group.owner == seat && group.head == position) {
            dispatcher.groups.refresh(group);
            dispatcher.wake();
        }
        return true;
    }

    private boolean isMatch(long position) {
        return (matched.get(position / Long.SIZE) & bit(position)) != 0;
    }

    private static long bit(long position) {
        return 1L << (position % Long.SIZE);
    }
}
