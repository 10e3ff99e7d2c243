package io.waybill.core.engine;

import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.Ordering;
import io.waybill.core.port.Selector;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The soft state of one backlog: its subscribers, groups and retries, kept in step with its entries. */
final class Dispatcher implements Backlog.Observer {

    final Backlog backlog;
    final DestinationPolicy policy;
    /** A topic subscription's selector. */
    final @Nullable Selector filter;

    final Roster roster = new Roster();
    final RetrySchedule retries;
    final GroupTable groups;
    final DispatchHorizon horizon;
    boolean awake;

    private final Engine engine;
    private final Entries entries;
    private final Picker picker;
    private int out;
    /** The record that messages which skip the disk must not get ahead of. */
    private long volatileWaitsFor;

    Dispatcher(Engine engine, Backlog backlog, DestinationPolicy policy, @Nullable Selector filter) {
        this.engine = engine;
        this.backlog = backlog;
        this.policy = policy;
        this.filter = filter;
        this.entries = backlog.entries();
        this.horizon = new DispatchHorizon(backlog, engine.journal);
        this.retries = new RetrySchedule(engine.timers, engine.clock, this::retryIsDue);
        this.groups = new GroupTable(entries, roster, retries, policy.ordering() == Ordering.STRICT);
        this.picker = new Picker(this);
        entries.forEach(position -> startWaiting(position, entries.groupKey(position)));
    }

    @Override
    public void added(long position, Entry entry) {
        engine.bodies.retain(entry.message(), entry.has(Entry.ON_DISK));
        startWaiting(position, entry.groupKey());
        wake();
    }

    @Override
    public void removing(long position, Entry entry) {
        engine.bodies.release(entry.message(), entry.has(Entry.ON_DISK));
        if (entry.has(Entry.DURABLE) && policy.ordering() == Ordering.STRICT) {
            holdVolatileForLog();
        }
        retries.forget(position);
        groups.remove(position);
        wake();
    }

    /** An entry in its back-off holds up its group, but one without a group steps aside. */
    private void startWaiting(long position, long groupKey) {
        boolean heldBack = retries.holdUntil(position, backlog.notBeforeMs(position));
        if (!isHistory() && !(heldBack && groupKey == Entry.UNGROUPED)) {
            groups.add(position, groupKey);
        }
    }

    private void retryIsDue(long position) {
        Group group = groups.chainOf(position);
        if (group == null) {
            groups.add(position, Entry.UNGROUPED);
        } else {
            groups.refresh(group);
        }
        wake();
    }

    /** The record just written is a commit, or a strict group's ack, on which non-persistent messages may depend. */
    void holdVolatileForLog() {
        volatileWaitsFor = engine.journal.lastSequence();
    }

    boolean isPaused() {
        return engine.state.destinations().isReceivePaused(backlog.definition().destination());
    }

    /** Null if the entry is out with a subscriber that has closed. It searches, so it is for operators' questions. */
    @Nullable
    Delivery deliveryAt(long position) {
        for (Subscriber subscriber : roster.all()) {
            for (Delivery at = subscriber.oldest(); at != null; at = at.next) {
                if (at.position == position) {
                    return at;
                }
            }
        }
        return null;
    }

    boolean isHistory() {
        return backlog.definition().isHistory();
    }

    boolean hasSubscribers() {
        return !roster.all().isEmpty();
    }

    /** Whether anything is out, which it can be with a closed subscriber whose transaction is still open. */
    boolean hasUnsettled() {
        return out > 0;
    }

    int unsettled() {
        return out;
    }

    void join(Subscriber subscriber) {
        boolean wasAlone = roster.all().size() == 1;
        roster.add(subscriber);
        if (wasAlone || subscriber.isExclusive()) {
            roster.all().forEach(groups::reconsider);
        }
        rebalance(true);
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
            startWaiting(delivery.position, delivery.group.key);
        }
        groups.released(delivery.group);
        wake();
    }

    void wake() {
        if (!awake && hasSubscribers()) {
            engine.dispatchers.wake(this);
        }
    }

    /** Adds to {@code overdue} the subscribers that have passed the ack-timeout. */
    void endPeriod(List<Subscriber> overdue) {
        horizon.endPeriod();
        rebalance(false);
        if (policy.ackTimeoutMs() != DestinationPolicy.UNLIMITED) {
            roster.all().stream().filter(Subscriber::missedAckDeadline).forEach(overdue::add);
        }
    }

    private void rebalance(boolean idleToo) {
        if (policy.rebalance() && policy.ordering() == Ordering.STICKY) {
            Rebalancing.shed(roster.peers(), groups, idleToo);
            wake();
        }
    }

    /** Dispatches or discards at most {@code budget} entries, and returns how many. */
    int dispatch(int budget) {
        int done = picker.pick(budget);
        recordPicks();
        if (done < budget) {
            boolean halted = picker.isHalted();
            for (Subscriber subscriber : roster.all()) {
                subscriber.nothingMoreToDispatch(halted);
            }
        }
        return done;
    }

    /** Gives a waiting entry to a subscriber, unless it turns out that nobody may have it any more. */
    void give(Subscriber subscriber, Group group, long position) {
        Entry entry = entries.get(position);
        if (entry.expiresAtMs() != 0 && entry.expiresAtMs() <= engine.clock.wallMs()) {
            engine.exits.expire(this, position);
        } else if (!engine.exits.dropIfSeenOnce(this, position, entry.attempts())) {
            boolean firstOfGroup = groups.take(group, position, entry, subscriber);
            out++;
            subscriber.take(new Delivery(subscriber, position, entry, group, firstOfGroup, engine.clock.wallMs()));
        }
    }

    /** Writes one record for each subscriber's picks, and puts them at the gate. */
    private void recordPicks() {
        // Strict order needs the last ack on disk first, and at-most-once the dispatch itself.
        boolean mayRunAhead = policy.ordering() == Ordering.STICKY && !policy.atMostOnce();
        int fromDisk = 0;
        long highest = 0;
        for (Subscriber subscriber : roster.all()) {
            if (subscriber.picks.isEmpty()) {
                continue;
            }
            Change dispatched = new Change.Dispatched(refs(subscriber.picks));
            long record = engine.journal
                    .write(subscriber.actor, Reason.REQUESTED, dispatched)
                    .sequence();
            for (Delivery delivery : subscriber.picks) {
                boolean durable = delivery.entry.has(Entry.DURABLE);
                if (durable && engine.journal.isCommitted(delivery.sequence())) {
                    fromDisk++;
                    highest = Math.max(highest, delivery.position);
                }
                delivery.load(engine.bodies);
                subscriber.client.outbox.add(new Effect.Deliver(waits(delivery) ? record : 0, delivery));
            }
            subscriber.picks.clear();
        }
        if (fromDisk > 0 && mayRunAhead) {
            horizon.dispatched(fromDisk, highest);
        }
    }

    /**
     * Whether a delivery waits for its own record. A horizon that is on disk was written after the arrival of every
     * entry below it.
     */
    private boolean waits(Delivery delivery) {
        return delivery.entry.has(Entry.DURABLE)
                ? !horizon.covers(delivery.position)
                : !engine.journal.isCommitted(volatileWaitsFor);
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
