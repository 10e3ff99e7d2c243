package io.waybill.core.engine;

import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of one backlog's messages goes to which subscriber. A subscriber always gets the oldest message that
 * it may have. Nothing is scanned and there is no look-ahead window, so no group can hide another.
 */
final class Dispatcher implements Backlog.Observer {

    final Backlog backlog;
    final DestinationPolicy policy;
    final DispatchHorizon horizon;
    boolean awake;

    private final Engine engine;
    private final Entries entries;
    private final Roster roster = new Roster();
    private final GroupTable groups;
    private int out;

    Dispatcher(Engine engine, Backlog backlog, DestinationPolicy policy) {
        this.engine = engine;
        this.backlog = backlog;
        this.policy = policy;
        this.entries = backlog.entries();
        this.horizon = new DispatchHorizon(backlog, engine.journal);
        this.groups = new GroupTable(entries, roster);
        entries.forEach(position -> groups.add(position, entries.groupKey(position)));
    }

    @Override
    public void added(long position, Entry entry) {
        engine.bodies.retain(entry.message(), entry.has(Entry.ON_DISK));
        groups.add(position, entry.groupKey());
        wake();
    }

    @Override
    public void removing(long position, Entry entry) {
        engine.bodies.release(entry.message(), entry.has(Entry.ON_DISK));
        if (!entry.has(Entry.OUT)) {
            groups.remove(position, entry.groupKey());
            wake();
        }
    }

    boolean hasSubscribers() {
        return !roster.all().isEmpty();
    }

    /** Whether anything is out, which it can be with a closed subscriber whose transaction is still open. */
    boolean hasUnsettled() {
        return out > 0;
    }

    void join(Subscriber subscriber) {
        boolean wasAlone = roster.all().size() == 1;
        roster.add(subscriber);
        if (wasAlone || subscriber.isExclusive()) {
            roster.all().forEach(groups::reconsider);
        }
        wake();
    }

    void leave(Subscriber subscriber) {
        roster.remove(subscriber);
        groups.reconsider(subscriber);
        wake();
    }

    /** A delivery is over. If its entry is still in the backlog, it regains its place. */
    void released(Delivery delivery) {
        out--;
        if (entries.contains(delivery.position)) {
            groups.add(delivery.position, delivery.group.key);
        }
        groups.released(delivery.group);
        wake();
    }

    void wake() {
        if (!awake && hasSubscribers()) {
            engine.dispatchers.wake(this);
        }
    }

    /** Dispatches or expires at most {@code budget} entries, and returns how many. */
    int dispatch(int budget) {
        int done = dispatchUnowned(budget);
        for (Subscriber subscriber : roster.all()) {
            done += dispatchOwned(subscriber, budget - done);
        }
        recordPicks();
        if (done < budget) {
            roster.all().forEach(Subscriber::nothingMoreToDispatch);
        }
        return done;
    }

    private int dispatchUnowned(int budget) {
        int done = 0;
        for (Group group = groups.unowned.oldest(); group != null && done < budget; group = groups.unowned.oldest()) {
            Subscriber chosen = roster.choose(group, entries.attempts(group.head));
            if (chosen == null || waitsForPredecessor(chosen)) {
                break;
            }
            Group own = olderOwnGroup(chosen);
            if (own == null) {
                roster.passTurn(chosen);
            } else if (!chosen.accepts(entries.attempts(own.head))) {
                break;
            }
            pick(chosen, own == null ? group : own);
            done++;
        }
        return done;
    }

    private int dispatchOwned(Subscriber subscriber, int budget) {
        int done = 0;
        for (; done < budget && !waitsForPredecessor(subscriber); done++) {
            Group own = olderOwnGroup(subscriber);
            if (own == null || !subscriber.accepts(entries.attempts(own.head))) {
                break;
            }
            pick(subscriber, own);
        }
        return done;
    }

    /** The subscriber's oldest ready group, unless a group without an owner has an older message. */
    private @Nullable Group olderOwnGroup(Subscriber subscriber) {
        Group own = subscriber.ready.oldest();
        Group unowned = groups.unowned.oldest();
        return own != null && (unowned == null || own.head < unowned.head) ? own : null;
    }

    /** An exclusive subscriber starts only once what a closed one left in a transaction can no longer come back. */
    private boolean waitsForPredecessor(Subscriber subscriber) {
        if (!roster.hasExclusive() || out == subscriber.heldCount()) {
            return false;
        }
        return out > roster.all().stream().mapToInt(Subscriber::heldCount).sum();
    }

    private void pick(Subscriber subscriber, Group group) {
        long position = group.head;
        Entry entry = entries.get(position);
        if (entry.expiresAtMs() != 0 && entry.expiresAtMs() <= engine.clock.wallMs()) {
            engine.exits.expire(this, position);
            return;
        }
        boolean firstOfGroup = groups.take(group, entry, subscriber);
        out++;
        subscriber.take(new Delivery(subscriber, position, entry, group, firstOfGroup));
    }

    /** Writes one record for each subscriber's picks, and puts them at the gate. */
    private void recordPicks() {
        int fromDisk = 0;
        long highest = 0;
        for (Subscriber subscriber : roster.all()) {
            List<Delivery> picks = subscriber.picks;
            if (picks.isEmpty()) {
                continue;
            }
            Change dispatched = new Change.Dispatched(refs(picks));
            long record = engine.journal
                    .write(subscriber.actor, Reason.REQUESTED, dispatched)
                    .sequence();
            for (Delivery delivery : picks) {
                if (delivery.entry.has(Entry.DURABLE) && engine.journal.isCommitted(delivery.sequence())) {
                    fromDisk++;
                    highest = Math.max(highest, delivery.position);
                }
                engine.bodies.load(delivery);
                subscriber.client.outbox.add(new Effect.Deliver(dependency(delivery, record), delivery));
            }
            picks.clear();
        }
        if (fromDisk > 0) {
            horizon.dispatched(fromDisk, highest);
        }
    }

    /** A horizon that is on disk was written after the arrival of every entry below it. */
    private long dependency(Delivery delivery, long dispatchRecord) {
        return delivery.entry.has(Entry.DURABLE) && !horizon.covers(delivery.position) ? dispatchRecord : 0;
    }

    EntryRefs refs(List<Delivery> deliveries) {
        long[] positions = new long[deliveries.size()];
        long[] messages = new long[positions.length];
        for (int i = 0; i < positions.length; i++) {
            positions[i] = deliveries.get(i).position;
            messages[i] = deliveries.get(i).entry.message();
        }
        return new EntryRefs(backlog.id(), positions, messages);
    }

    EntryRefs ref(long position) {
        return EntryRefs.of(backlog.id(), position, entries.message(position));
    }
}
