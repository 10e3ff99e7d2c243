package io.waybill.core.engine.session;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.engine.runtime.Journal;
import io.waybill.core.engine.runtime.Timers;
import io.waybill.core.port.Clock;
import io.waybill.core.record.Attempts;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells a cut link from a crash. They look alike when the socket closes, so the messages that the consumer held are
 * blamed at once. If the same connection comes back, its process has lived, and the blame is taken back.
 */
public final class LostConnections {

    static final long REMEMBERED_MS = 3_600_000;

    /** Past this many messages, those of the connection that was lost first keep their blame. */
    static final int MAX_BLAMED = 100_000;

    /**
     * A message can itself break each socket that carries it, such as one above the client's frame limit. So it keeps
     * its blame after this many reconnects in a row, each within {@link #QUICK_MS} of the last.
     */
    static final int MAX_QUICK_RECONNECTS = 100;

    static final long QUICK_MS = 5_000;

    private record Place(Dispatcher from, long position) {}

    private record Streak(int reconnects, long lastElapsedMs) {}

    private record Key(String connectionId, @Nullable String user) {}

    private record Blame(Dispatcher from, long position, Attempts before, Attempts after) {}

    private record Lost(long atElapsedMs, List<Blame> blames) {}

    private final Journal journal;
    private final BrokerState state;
    private final Timers timers;
    private final Clock clock;
    private final Map<Key, Lost> lost = new LinkedHashMap<>();
    private final Map<Place, Streak> streaks = new HashMap<>();
    private int blamed;

    LostConnections(EngineRuntime runtime) {
        this.journal = runtime.journal();
        this.state = runtime.state();
        this.timers = runtime.timers();
        this.clock = runtime.clock();
    }

    /** More of its messages are to be blamed in later turns. */
    void expectBlame(ClientInfo client) {
        lostOf(client);
    }

    /** Whether blame for it could still be taken back, which it cannot once the connection is here again. */
    boolean isExpected(ClientInfo client) {
        return lost.containsKey(keyOf(client));
    }

    private Lost lostOf(ClientInfo client) {
        return lost.computeIfAbsent(keyOf(client), unused -> new Lost(clock.elapsedMs(), new ArrayList<>()));
    }

    /** The entry has just been blamed for the loss of this connection, and would otherwise have {@code blameless}. */
    void blamed(ClientInfo client, Dispatcher from, long position, Attempts blameless) {
        Entries entries = from.backlog().entries();
        if (entries.contains(position)) {
            lostOf(client).blames().add(new Blame(from, position, blameless, entries.attempts(position)));
            blamed++;
        }
    }

    void reconnected(ClientInfo client) {
        Lost earlier = lost.isEmpty() ? null : lost.remove(keyOf(client));
        if (earlier != null) {
            blamed -= earlier.blames().size();
            for (Blame blame : earlier.blames()) {
                if (extendStreak(blame) <= MAX_QUICK_RECONNECTS) {
                    takeBack(blame);
                }
            }
        }
    }

    private int extendStreak(Blame blame) {
        var place = new Place(blame.from(), blame.position());
        Streak streak = streaks.get(place);
        int reconnects = streak == null || isOver(streak) ? 1 : streak.reconnects() + 1;
        streaks.put(place, new Streak(reconnects, clock.elapsedMs()));
        return reconnects;
    }

    private boolean isOver(Streak streak) {
        return clock.elapsedMs() - streak.lastElapsedMs() > QUICK_MS;
    }

    private void takeBack(Blame blame) {
        Dispatcher from = blame.from();
        long position = blame.position();
        Entries entries = from.backlog().entries();
        // The record would end a transfer.
        if (!entries.contains(position) || state.outbound().at(from.backlog().id(), position) != null) {
            return;
        }
        if (state.isSettling() && entries.has(position, Entry.OUT)) {
            // The log may already say that it is gone.
            timers.after(1, () -> takeBack(blame));
            return;
        }
        Attempts now = entries.attempts(position);
        boolean endsBackOff = now.equals(blame.after())
                && !from.retries().quarantined().contains(position)
                && from.retries().holds(position);
        Change corrected = new Change.AttemptEnded(
                from.ref(position),
                now.undo(blame.before(), blame.after()).marked(),
                entries.has(position, Entry.OUT),
                endsBackOff ? 0 : entries.notBeforeMs(position));
        journal.write(LogRecord.BROKER, Reason.REQUESTED, corrected);
        if (endsBackOff) {
            from.retries().endNow(position);
        }
    }

    public void endPeriod() {
        streaks.values().removeIf(this::isOver);
        for (Iterator<Lost> oldestFirst = lost.values().iterator(); oldestFirst.hasNext(); ) {
            Lost oldest = oldestFirst.next();
            if (blamed <= MAX_BLAMED && clock.elapsedMs() - oldest.atElapsedMs() < REMEMBERED_MS) {
                return;
            }
            blamed -= oldest.blames().size();
            oldestFirst.remove();
        }
    }

    private static Key keyOf(ClientInfo client) {
        return new Key(client.connectionId(), client.user());
    }
}
