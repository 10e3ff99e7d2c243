package io.waybill.core.engine.queue;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.engine.runtime.Journal;
import io.waybill.core.engine.runtime.LoadedMessage;
import io.waybill.core.engine.runtime.MessageLoader;
import io.waybill.core.engine.runtime.WorkBudget;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.Ordering;
import io.waybill.core.policy.RetryPolicy;
import io.waybill.core.port.Clock;
import io.waybill.core.port.Selector;
import io.waybill.core.record.Attempts;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BacklogKind;
import io.waybill.core.state.Destinations;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import io.waybill.core.state.FrozenBlock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The soft state of one backlog: its subscribers, groups and retries, kept in step with its entries. */
public final class Dispatcher implements Backlog.Observer, SelectorCursor.Owner, SelectorScan.Source {

    final Backlog backlog;
    DestinationPolicy policy;
    /** A topic subscription's selector. */
    final @Nullable Selector filter;

    final QueueConsumers consumers = new QueueConsumers();
    final Holds holds = new Holds();
    /** How many of its entries are out. */
    int out;

    final TrafficMeter meter = new TrafficMeter();
    final RetrySchedule retries;
    final GroupTable groups;
    final DispatchHorizon horizon;
    final List<Reordering> reorderings = new ArrayList<>(0);
    boolean awake;

    // Whether it is among those that each period visits.
    boolean active;
    boolean holding;

    /** How many undecided transactions have sent to it. */
    int awaitedCommits;

    BooleanSupplier mayExpire;

    private final Dispatchers all;
    private final Journal journal;
    private final Clock clock;
    private final MessageLoader loader;

    private final Destinations destinations;
    private final Runnable wake = this::wake;
    private boolean takesSendsDirectly;
    private Predicate<Message> selectedWhileAway = message -> false;
    private boolean hasSeveralHomes;
    private final EngineRuntime runtime;
    private final Linker linker;
    private final Shedding shedding;

    /** Entries that selectors have judged wrongly, because they were damaged or have been replaced. */
    private final PositionSet unread = new PositionSet();

    private @Nullable SelectorScan scan;
    private @Nullable PendingLimit pendingLimit;

    /** Why it is to be deleted as soon as nothing of it is out. */
    private @Nullable Reason retired;

    private final Entries entries;
    private final Picker picker;
    private final HandOff handOff;
    private final StartDelay startDelay;

    /** {@code diverted} says that the configuration sends this queue's messages somewhere else. */
    Dispatcher(
            Backlog backlog,
            DestinationPolicy policy,
            @Nullable Selector filter,
            boolean diverted,
            Dispatchers all,
            EngineRuntime runtime) {
        this.all = all;
        this.runtime = runtime;
        this.journal = runtime.journal();
        this.clock = runtime.clock();
        this.loader = runtime.loader();

        this.destinations = runtime.state().destinations();
        this.backlog = backlog;
        this.policy = policy;
        this.filter = filter;
        this.entries = backlog.entries();
        this.shedding = new Shedding(this);
        this.horizon = new DispatchHorizon(backlog, journal);
        this.retries = new RetrySchedule(entries, runtime, this::retryIsDue);
        this.groups = new GroupTable(
                entries,
                consumers,
                retries,
                policy,
                all.groupBudget,
                runtime.state().slab());
        this.handOff = new HandOff(this, horizon, all.failures, runtime, wake);
        this.picker = new Picker(this, handOff);
        this.startDelay = new StartDelay(runtime.timers(), wake);
        this.mayExpire = backlog.kind() == BacklogKind.TABLE ? () -> false : () -> true;
        this.takesSendsDirectly = backlog.kind() == BacklogKind.QUEUE && !diverted;
        this.linker = new Linker(backlog, runtime.work(), this::startWaiting, wake);
        entries.forEachOut(position -> {
            out++;
            groups.reserve(position);
        });
        if (linker.isBehind()) {
            linker.catchUp(runtime.timers());
        }
    }

    public Shedding shedding() {
        return shedding;
    }

    public Holds holds() {
        return holds;
    }

    /** The selector of a subscription that has one. */
    public @Nullable Selector filter() {
        return filter;
    }

    public Backlog backlog() {
        return backlog;
    }

    public TrafficMeter meter() {
        return meter;
    }

    public QueueConsumers consumers() {
        return consumers;
    }

    public GroupTable groups() {
        return groups;
    }

    public boolean awake() {
        return awake;
    }

    public DestinationPolicy policy() {
        return policy;
    }

    public RetrySchedule retries() {
        return retries;
    }

    public int awaitedCommits() {
        return awaitedCommits;
    }

    public Destination destination() {
        return backlog.definition().destination();
    }

    public void awaitCommits(int more) {
        awaitedCommits += more;
    }

    /** Whether it is a queue that simply keeps what is sent to it. */
    public boolean takesSendsDirectly() {
        return takesSendsDirectly && retired == null && !all.detours.test(destination());
    }

    /** Whether this subscription or history wants a message that is being published. */
    public boolean admits(Message message, @Nullable ClientInfo sender) {
        BacklogDefinition definition = backlog.definition();
        boolean own =
                definition.noLocal() && sender != null && sender.clientId().equals(definition.clientId());
        return !own
                && retired == null
                && !shedding.isAwayFor(message)
                && (filter == null || filter.matches(message, 0))
                && (definition.isDurable() || !hasSubscribers() || anyMayHave(message));
    }

    private boolean anyMayHave(Message message) {
        for (int i = 0; i < consumers.all().size(); i++) {
            if (consumers.all().get(i).filter.mayHave(message, 0)) {
                return true;
            }
        }
        return false;
    }

    public boolean anySelects(Message message) {
        return consumers.all().stream().anyMatch(consumer -> consumer.filter.selects(message, 0))
                || selectedWhileAway.test(message);
    }

    /** For {@link #anySelects}: what consumers want that are not here. */
    public void selectWhileAway(Predicate<Message> wanted) {
        selectedWhileAway = wanted;
    }

    @Override
    public SelectorScan scan() {
        scan = scan == null ? new SelectorScan(backlog, this, runtime) : scan;
        return scan;
    }

    @Override
    public long linkedUntil() {
        return linker.until();
    }

    public boolean isLinked(long position) {
        return position < linker.until();
    }

    public boolean isLoading() {
        return linker.isBehind();
    }

    /** Whether it may soon have more for its consumers, without any new message. */
    public boolean isCatchingUp() {
        return isLoading() || !reorderings.isEmpty();
    }

    /** Whether an entry that should go before the others may not be in its place yet. */
    boolean isOutOfOrder() {
        return !reorderings.isEmpty() || (isLoading() && policy.dispatch().prioritized());
    }

    /** For a request that may not be refused just because a consumer has only now closed. */
    public void finishReordering() {
        if (!reorderings.isEmpty()) {
            List.copyOf(reorderings).forEach(Reordering::finishNow);
        }
    }

    /** Whether the entry is in its back-off, parked or quarantined. */
    public boolean isHeldBack(long position) {
        return isLinked(position) ? retries.holds(position) : entries.notBeforeMs(position) > clock.wallMs();
    }

    /** Holds back an entry whose message cannot be read, unless it is gone, out or held back for good already. */
    @Override
    public void quarantine(long position) {
        if (entries.contains(position) && !unread.contains(position)) {
            unread.add(position);
        }
        if (entries.contains(position)
                && !entries.has(position, Entry.OUT)
                && entries.notBeforeMs(position) < Change.AttemptEnded.QUARANTINED) {
            all.failures.recordQuarantine(this, position);
            if (isLinked(position)) {
                retries.forget(position);
                groups.unlink(position);
                startWaiting(position);
            } else {
                linker.catchUpLater();
            }
        }
    }

    public void endQuarantine(long position) {
        recordReturn(position, LogRecord.BROKER, Reason.REQUESTED, entries.attempts(position), 0);
        retries.endNow(position);
    }

    private void judgeAgainIfUnread(long position) {
        if (!unread.remove(position)) {
            return;
        }
        consumers.selective().stream()
                .filter(cursor -> cursor.judgedUntil() > position)
                .toList()
                .forEach(cursor -> judgeAfresh(cursor.consumer));
    }

    /** Its order and its priorities change only while it has no message and no consumer. Returns whether they are as wanted. */
    boolean takeUp(DestinationPolicy wanted, boolean diverted) {
        DispatchPolicy now = policy.dispatch();
        boolean whole = (now.ordering() == wanted.dispatch().ordering()
                        && now.prioritized() == wanted.dispatch().prioritized())
                || (backlog.depth() == 0 && !hasSubscribers());
        DestinationPolicy taken = whole ? wanted : wanted.with(now);
        if (!taken.equals(policy)) {
            policy = taken;
            groups.orderBy(policy.dispatch());
            // What may go out ahead of its record depends on the policy.
            horizon.withdraw();
            wake();
        }
        takesSendsDirectly = backlog.kind() == BacklogKind.QUEUE && !diverted;
        return whole;
    }

    public void setHasSeveralHomes(boolean several) {
        hasSeveralHomes = several;
    }

    public void expireOnlyWhile(BooleanSupplier condition) {
        mayExpire = condition;
    }

    /** Ends its back-off or its parking now, with all its attempts ahead of it again. */
    public void retryNow(long position, long actor) {
        Entry entry = entries.get(position);
        noteIfParked(entry);
        recordReturn(position, actor, Reason.OPERATOR, entry.attempts().forgiven(), 0);
        retries.endNow(position);
    }

    private void noteIfParked(Entry entry) {
        if (entry.notBeforeMs() == Change.AttemptEnded.PARKED) {
            runtime.events().publish(listener -> listener.unparked(entry));
        }
    }

    /** It is being deleted. */
    void clear() {
        finishReordering();
        loader.releaseAll(entries);
        groups.clear();
        retries.clear();
        startDelay.end();
        if (scan != null) {
            scan.clear();
        }
    }

    @Override
    public void dropUnwanted(long position, long actor) {
        drop(position, actor, Reason.SELECTOR_MISMATCH);
    }

    public void drop(long position, long actor, Reason reason) {
        journal.write(actor, reason, new Change.Settled(ref(position)));
    }

    /** Follow it with {@link #released}. */
    void recordReturn(long position, long actor, Reason reason, Attempts attempts, long notBeforeMs) {
        journal.write(actor, reason, new Change.AttemptEnded(ref(position), attempts, false, notBeforeMs));
    }

    /** {@code then} runs at once if it can, and gets null if the entry stopped being wanted meanwhile. */
    public void load(Entry entry, BooleanSupplier wanted, Consumer<@Nullable LoadedMessage> then) {
        loader.load(destination(), entry, wanted, then);
    }

    @Override
    public void added(long position, Entry entry) {
        count(entry);
        linker.added(position);
        wake();
    }

    @Override
    public void addedMeanwhile(Entry entry) {
        count(entry);
        linker.catchUpLater();
    }

    private void count(Entry entry) {
        meter.sizes.add(entry.size());
        if (backlog.kind() != BacklogKind.KEPT) {
            loader.retain(entry.message(), entry.has(Entry.ON_DISK));
        }
        all.holds(this);
    }

    @Override
    public void replaced(long position, Entry old) {
        noteIfParked(old);
        loader.release(old.message(), old.has(Entry.ON_DISK));

        if (!unread.contains(position)) {
            unread.add(position);
        }
    }

    @Override
    public void addedMany(long count, long bytes) {
        meter.sizes.addMany(count, bytes);
        // Whole blocks can stay shared among a topic's subscriptions until their subscribers come.
        if (hasSubscribers() || backlog.kind() != BacklogKind.SUBSCRIPTION || count < FrozenBlock.POSITIONS) {
            linker.catchUpLater();
        }
        all.holds(this);
    }

    @Override
    public void removing(long position, Entry entry) {
        meter.staysMs.add(Math.max(0, clock.wallMs() - entry.storedAtMs()));
        if (backlog.kind() != BacklogKind.KEPT) {
            loader.release(entry.message(), entry.has(Entry.ON_DISK));
        }
        if (entry.has(Entry.DURABLE) && policy.dispatch().ordering() == Ordering.STRICT) {
            holdVolatileForLog();
        }
        if (scan != null) {
            scan.removing(position, entry);
        }
        noteIfParked(entry);
        retries.forget(position);
        unread.remove(position);
        groups.remove(position);
        wake();
    }

    /** An entry in its back-off holds up its group, but one without a group steps aside. */
    private void startWaiting(long position) {
        long notBeforeMs = entries.notBeforeMs(position);
        boolean heldBack = notBeforeMs != 0 && retries.holdUntil(position, notBeforeMs, backOffMs(position));
        if (backlog.kind().isConsumed() && !(heldBack && entries.groupKey(position) == Entry.UNGROUPED)) {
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
        if (backlog.kind().isConsumed()) {
            groups.retryEnded(position);
        }
        judgeAgainIfUnread(position);
        wake();
    }

    public boolean isPaused() {
        return destinations.isReceivePaused(backlog.definition().destination());
    }

    /** Whether its first consumer waits for others. */
    public boolean awaitsConsumers() {
        return startDelay.isRunning();
    }

    public boolean isHistory() {
        return backlog.kind() == BacklogKind.HISTORY;
    }

    public boolean hasSubscribers() {
        return !consumers.all().isEmpty();
    }

    /** How many of its consumers are not bridges. */
    public int applicationCount() {
        return (int)
                consumers.all().stream().filter(each -> each.holder() == null).count();
    }

    /** Whether an application has asked for it by name. */
    public boolean hasNamedConsumers() {
        return hasSubscribers() && consumers.all().stream().anyMatch(consumer -> consumer.options.byName());
    }

    /** Whether anything is out, which it can be with a closed subscriber whose transaction is still open. */
    public boolean hasUnsettled() {
        return out > 0;
    }

    public int unsettled() {
        return out;
    }

    public QueueConsumer join(ConsumerPort port, ConsumerOptions options, ConsumerFilter consumerFilter) {
        QueueConsumer consumer = new QueueConsumer(port, options, consumerFilter, all.groupBudget);
        consumer.cursor = cursorFor(consumer);
        boolean wasAlone = consumers.all().size() == 1;
        consumers.add(consumer);
        startDelay.joined(consumers.all().size(), policy.dispatch().consumers().start());
        if (wasAlone || consumer == consumers.exclusive()) {
            consumers.all().forEach(this::reconsider);
        }
        if (policy.limits().pendingMessages() != DestinationPolicy.UNLIMITED
                && destination().isTopic()
                && !backlog.definition().isDurable()
                && options.dropsWhenSlow()
                && pendingLimit == null) {
            pendingLimit = new PendingLimit(this);
        }
        if (holds.countFor(consumer.holder()) > 0) {
            groups.reconsiderHeld();
        }
        if (isLoading()) {
            linker.catchUpLater();
        }
        rebalance(true);
        wake();
        return consumer;
    }

    /** The consumer's filter may now answer otherwise, so what it has passed over is judged again. */
    public void judgeAfresh(QueueConsumer consumer) {
        consumer.closeCursor();
        consumer.cursor = cursorFor(consumer);
        consumers.elect();
        wake();
    }

    private @Nullable SelectorCursor cursorFor(QueueConsumer consumer) {
        return consumer.filter.choosesAt(destination(), policy)
                ? new SelectorCursor(
                        consumer,
                        backlog,
                        groups,
                        consumers,
                        policy.dispatch().prioritized(),
                        runtime.selections(),
                        this)
                : null;
    }

    public void leave(QueueConsumer consumer) {
        consumer.open = false;
        consumer.closeCursor();
        consumers.remove(consumer);
        reconsider(consumer);
        if (holds.countFor(consumer.holder()) > 0) {
            groups.reconsiderHeld();
        }
        wake();
    }

    /** Looks again at a consumer's groups, after a change to whether it may keep them. */
    private void reconsider(QueueConsumer owner) {
        Iterator<Group> owned = groups.restingWith(owner).iterator();
        BooleanSupplier step = () -> {
            for (int done = 0; done < WorkBudget.STEP && owned.hasNext(); done++) {
                runtime.work().charge(1);
                Group group = owned.next();
                if (group.owner == owner) {
                    groups.refresh(group);
                }
            }
            return owned.hasNext();
        };
        boolean more = step.getAsBoolean();
        while (more && !runtime.work().isSpent()) {
            more = step.getAsBoolean();
        }
        if (more) {
            Reordering.start(runtime.work(), List.of(this), step, () -> {});
        }
    }

    /** It takes no more messages, and is deleted once nothing of it is out. Null takes that back. */
    public void retire(@Nullable Reason why, long actor) {
        retired = why;
        deleteIfDone(actor);
    }

    public void deleteIfDone(long actor) {
        Reason why = retired;
        if (why != null && out == 0) {
            retired = null;
            all.delete(this, actor, why);
        }
    }

    /** An entry is no longer out. If it is still in the backlog, it regains its place. {@code group} is null if it has gone on without it. */
    public void released(long position, @Nullable Group group) {
        out--;
        if (entries.contains(position) && isLinked(position)) {
            startWaiting(position);
        }
        if (group != null) {
            groups.released(group);
        }
        judgeAgainIfUnread(position);
        wake();
    }

    /** That consumer may have room again, or has asked for something. */
    public void wake(QueueConsumer consumer) {
        consumers.woken(consumer);
        wake();
    }

    @Override
    public void wake() {
        if (!awake && hasSubscribers()) {
            all.wake(this);
        }
    }

    void endPeriod() {
        horizon.endPeriod();
        rebalance(false);
    }

    private void rebalance(boolean idleToo) {
        boolean movesGroups = policy.dispatch().rebalance() && policy.dispatch().ordering() == Ordering.STICKY;
        List<QueueConsumer> peers = movesGroups ? consumers.peers() : List.of();
        groups.offerBridgedGroupsTo(hasSeveralHomes ? peers : List.of());
        if (Rebalancing.shed(peers, groups, idleToo)) {
            wake();
        }
    }

    /** Dispatches or discards at most {@code budget} entries, and returns how many. */
    int dispatch(int budget) {
        int done = picker.pick(budget);
        handOff.recordPicks();
        if (scan != null) {
            scan.endTurn();
            runtime.work().charge((1L + done) * consumers.selective().size() / 8);
        }
        if (pendingLimit != null && done < budget && hasSubscribers()) {
            done += pendingLimit.enforce(consumers.all().get(0), budget - done);
        }
        if (done < budget) {
            consumers.nothingMore();
        }
        return done;
    }

    public boolean isHalted() {
        return picker.isHalted();
    }

    /** See {@link HandOff#waitsForItsRecord}. */
    public boolean waitsForItsRecord(long position, Entry entry) {
        return handOff.waitsForItsRecord(position, entry);
    }

    /** The record just written is a commit, or a strict group's ack, on which non-persistent messages may depend. */
    public void holdVolatileForLog() {
        handOff.holdVolatileForLog();
    }

    public EntryRefs refs(long[] positions) {
        return new EntryRefs(
                backlog.id(),
                positions,
                Arrays.stream(positions).map(entries::message).toArray());
    }

    /** The first entry at or after a position that is not away. */
    public long firstHereFrom(long position) {
        long at = entries.firstFrom(position);
        while (at != Entries.NONE && holds.isAway(at)) {
            at = entries.firstFrom(at + 1);
        }
        return at;
    }

    /** How many messages operators see on it. */
    public long depthHere() {
        return backlog.depth() - holds.awayCount();
    }

    public EntryRefs ref(long position) {
        return EntryRefs.of(backlog.id(), position, entries.message(position));
    }
}
