package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.Ordering;
import io.waybill.core.policy.RetryPolicy;
import io.waybill.core.port.Selector;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The soft state of one backlog: its subscribers, groups and retries, kept in step with its entries. */
final class Dispatcher implements Backlog.Observer {

    final Backlog backlog;
    final DestinationPolicy policy;
    /** A topic subscription's selector. */
    final @Nullable Selector filter;

    final Roster roster = new Roster();
    final OpenLoans loans = new OpenLoans();
    final Meter meter = new Meter();
    final RetrySchedule retries;
    final GroupTable groups;
    final DispatchHorizon horizon;
    final Engine engine;
    boolean awake;

    /** How many undecided transactions have sent to it. */
    int awaitedCommits;

    private final boolean takesSendsDirectly;
    private final boolean dispatches;
    private @Nullable CorrelationIndex correlations;
    private @Nullable PendingLimit pendingLimit;

    /** Why it is to be deleted as soon as nothing of it is out. */
    private @Nullable Reason retired;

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
        this.groups = new GroupTable(entries, roster, retries, policy);
        this.picker = new Picker(this);
        this.dispatches = !isHistory() && !destination().equals(SystemQueues.SCHEDULE);
        this.takesSendsDirectly = !destination().isTopic()
                && !SystemQueues.includes(destination())
                && (destination().isTemporary()
                        || !engine.routes.of(destination()).diverts());
        entries.forEach(position -> {
            if (entries.has(position, Entry.OUT)) {
                out++;
                groups.reserve(position);
            } else {
                startWaiting(position, entries.groupKey(position));
            }
        });
    }

    Destination destination() {
        return backlog.definition().destination();
    }

    /** Whether it is a queue that simply keeps what is sent to it. */
    boolean takesSendsDirectly() {
        return takesSendsDirectly && retired == null;
    }

    /** Whether this subscription or history wants a message that is being published. */
    boolean admits(Message message, @Nullable Client sender) {
        BacklogDefinition definition = backlog.definition();
        boolean own =
                definition.noLocal() && sender != null && sender.info.clientId().equals(definition.clientId());
        return !own
                && retired == null
                && (filter == null || filter.matches(message, 0))
                && (definition.isDurable()
                        || !hasSubscribers()
                        || roster.all().get(0).subscriber.sieve.mayHave(message, 0));
    }

    boolean anySelects(Message message) {
        return roster.all().stream().anyMatch(seat -> seat.subscriber.sieve.selects(message, 0));
    }

    CorrelationIndex correlations() {
        if (correlations == null) {
            correlations = new CorrelationIndex(backlog);
        }
        return correlations;
    }

    @Override
    public void added(long position, Entry entry) {
        meter.sizes.add(entry.size());
        engine.bodies.retain(entry.message(), entry.has(Entry.ON_DISK));
        startWaiting(position, entry.groupKey());
        wake();
    }

    @Override
    public void removing(long position, Entry entry) {
        meter.staysMs.add(Math.max(0, engine.clock.wallMs() - entry.storedAtMs()));
        engine.bodies.release(entry.message(), entry.has(Entry.ON_DISK));
        if (entry.has(Entry.DURABLE) && policy.dispatch().ordering() == Ordering.STRICT) {
            holdVolatileForLog();
        }
        if (correlations != null) {
            correlations.removing(position, entry.correlationKey());
        }
        retries.forget(position);
        groups.remove(position);
        wake();
    }

    /** An entry in its back-off holds up its group, but one without a group steps aside. */
    private void startWaiting(long position, long groupKey) {
        long notBeforeMs = backlog.notBeforeMs(position);
        boolean heldBack = notBeforeMs != 0 && retries.holdUntil(position, notBeforeMs, backOffMs(position));
        if (dispatches && !(heldBack && groupKey == Entry.UNGROUPED)) {
            groups.add(position);
        }
    }

    private long backOffMs(long position) {
        RetryPolicy retry = policy.failures().retry();
        return retry == null
                ? Long.MAX_VALUE
                : retry.delayAfterMs(entries.attempts(position).charged());
    }

    private void retryIsDue(long position) {
        Group group = groups.chainOf(position);
        if (group == null) {
            groups.add(position);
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
        return roster.all().stream()
                .flatMap(Seat::deliveries)
                .filter(each -> each.position == position)
                .findFirst()
                .orElse(null);
    }

    boolean isHistory() {
        return backlog.definition().isHistory();
    }

    boolean hasSubscribers() {
        return !roster.all().isEmpty();
    }

    /** Whether an application has asked for it by name, rather than by pattern or through a bridge. */
    boolean hasNamedConsumers() {
        return roster.all().stream()
                .map(seat -> seat.subscriber.subscription)
                .anyMatch(asked -> destination().isTopic()
                        || (asked.demand() == null
                                && asked.destination().parts().contains(destination())));
    }

    /** Whether anything is out, which it can be with a closed subscriber whose transaction is still open. */
    boolean hasUnsettled() {
        return out > 0;
    }

    int unsettled() {
        return out;
    }

    void join(Seat seat) {
        boolean wasAlone = roster.all().size() == 1;
        roster.add(seat);
        if (wasAlone || seat.isExclusive()) {
            roster.all().forEach(groups::reconsider);
        }
        if (policy.limits().pendingMessages() != DestinationPolicy.UNLIMITED
                && destination().isTopic()
                && !backlog.definition().isDurable()
                && seat.subscriber.subscription.demand() == null) {
            pendingLimit = new PendingLimit(this);
        }
        if (loans.countOn(seat.account()) > 0) {
            groups.reconsiderLent();
        }
        rebalance(true);
        wake();
    }

    void leave(Seat seat) {
        seat.open = false;
        roster.remove(seat);
        groups.reconsider(seat);
        if (loans.countOn(seat.account()) > 0) {
            groups.reconsiderLent();
        }
        wake();
    }

    /** It takes no more messages, and is deleted once nothing of it is out. Null takes that back. */
    void retire(@Nullable Reason why, long actor) {
        retired = why;
        deleteIfDone(actor);
    }

    void deleteIfDone(long actor) {
        Reason why = retired;
        if (why != null && out == 0) {
            retired = null;
            engine.dispatchers.delete(this, actor, why);
        }
    }

    /** An entry is no longer out. If it is still in the backlog, it regains its place. */
    void released(long position, Group group) {
        out--;
        if (entries.contains(position)) {
            startWaiting(position, entries.groupKey(position));
        }
        groups.released(group);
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
        if (policy.failures().ackTimeoutMs() != DestinationPolicy.UNLIMITED) {
            roster.all().stream()
                    .map(seat -> seat.subscriber)
                    .filter(Subscriber::missedAckDeadline)
                    .forEach(overdue::add);
        }
    }

    private void rebalance(boolean idleToo) {
        if (policy.dispatch().rebalance() && policy.dispatch().ordering() == Ordering.STICKY) {
            Rebalancing.shed(roster.peers(), groups, idleToo);
            wake();
        }
    }

    /** Dispatches or discards at most {@code budget} entries, and returns how many. */
    int dispatch(int budget) {
        int done = picker.pick(budget);
        recordPicks();
        if (pendingLimit != null && done < budget && hasSubscribers()) {
            done += pendingLimit.enforce(roster.all().get(0).subscriber, budget - done);
        }
        if (done < budget) {
            for (Seat seat : roster.all()) {
                seat.subscriber.nothingMoreToDispatch(seat);
            }
        }
        return done;
    }

    boolean isHalted() {
        return picker.isHalted();
    }

    /**
     * Gives a waiting entry to a subscriber, unless it turns out that nobody may have it any more.
     *
     * @return false if it has to wait for the {@link OutboundBudget}
     */
    boolean give(Seat seat, Group group, long position) {
        Entry entry = entries.get(position);
        if (!engine.gate.outbound.admits(entry.size(), this)) {
            return false;
        }
        if (entry.isExpiredAt(engine.clock.wallMs())) {
            engine.exits.expire(this, position);
        } else if (!engine.exits.dropIfSeenOnce(this, position, entry.attempts())) {
            boolean firstOfGroup = groups.take(group, position, entry, seat);
            out++;
            meter.dispatched++;
            seat.subscriber.take(new Delivery(seat, position, entry, group, firstOfGroup, engine.clock.wallMs()));
        }
        return true;
    }

    /** Writes one record for each subscriber's picks, and puts them at the gate. */
    private void recordPicks() {
        // Strict order needs the last ack on disk first, and at-most-once the dispatch itself.
        boolean mayRunAhead = policy.dispatch().ordering() == Ordering.STICKY
                && !policy.failures().atMostOnce();
        int fromDisk = 0;
        long highest = 0;
        for (Seat seat : roster.all()) {
            if (seat.picks.isEmpty()) {
                continue;
            }
            Subscriber subscriber = seat.subscriber;
            Change dispatched = new Change.Dispatched(refs(seat.picks));
            long record = engine.journal
                    .write(subscriber.actor, Reason.REQUESTED, dispatched)
                    .sequence();
            for (Delivery delivery : seat.picks) {
                boolean durable = delivery.entry.has(Entry.DURABLE);
                if (durable && engine.journal.isCommitted(delivery.sequence())) {
                    fromDisk++;
                    highest = Math.max(highest, delivery.position);
                }
                delivery.load(engine.bodies);
                subscriber.client.outbox.add(new Effect.Deliver(waits(delivery) ? record : 0, delivery));
            }
            seat.picks.clear();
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

    EntryRefs refs(long[] positions) {
        return new EntryRefs(
                backlog.id(),
                positions,
                Arrays.stream(positions).map(entries::message).toArray());
    }

    /** The first entry at or after a position that has not arrived on another broker. */
    long firstHereFrom(long position) {
        long at = entries.firstFrom(position);
        while (at != Entries.NONE && loans.isAway(at)) {
            at = entries.firstFrom(at + 1);
        }
        return at;
    }

    /** How many messages operators see on it. */
    long depthHere() {
        return backlog.depth() - loans.awayCount();
    }

    EntryRefs ref(long position) {
        return EntryRefs.of(backlog.id(), position, entries.message(position));
    }
}
