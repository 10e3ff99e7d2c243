package io.waybill.core.engine.session;

import io.waybill.core.engine.api.BrokerEvent;
import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.DeliveryListener;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.engine.queue.ConsumerFilter;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.FailureHandler;
import io.waybill.core.engine.runtime.Effect;
import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.engine.runtime.Events;
import io.waybill.core.engine.runtime.Journal;
import io.waybill.core.engine.runtime.WorkBudget;
import io.waybill.core.message.MessageId;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.port.Clock;
import io.waybill.core.record.Attempts;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One consumer: the backlogs that it reads, the deliveries that it holds, and what becomes of each. */
public final class EngineSubscriber implements Subscriber, QueueBindings.Owner {

    private static final long ASK_AFTER_MS = 200;

    final SessionContext session;
    final Subscription subscription;
    final ConsumerActivity activity;
    final ConsumerFilter filter;
    final ConsumerCredit credit;
    final DeliveryListener listener;
    final QueueBindings bindings;
    final long actor;

    private final Journal journal;
    private final Clock clock;
    private final WorkBudget work;
    private final FailureHandler failures;
    private final LostConnections lostConnections;
    private final Events events;
    private final Consumer<EngineSubscriber> whenEnded;

    private final HeldDeliveries held = new HeldDeliveries();
    private final UnconfirmedRedeliveries unconfirmed;
    private final AckDeadline ackDeadline = new AckDeadline();
    private boolean open = true;
    private boolean closing;
    private long lastSettledSequence;
    private long acknowledgementAskedMs;
    private int retriedHeld;
    private boolean rollbackExcused;
    private boolean waitsForRequests;

    EngineSubscriber(
            SessionContext session,
            Subscription subscription,
            ConsumerFilter filter,
            DeliveryListener listener,
            EngineRuntime runtime,
            FailureHandler failures,
            LostConnections lostConnections,
            Consumer<EngineSubscriber> whenEnded) {
        this.session = session;
        this.subscription = subscription;
        this.filter = filter;
        this.listener = listener;
        this.journal = runtime.journal();
        this.clock = runtime.clock();
        this.work = runtime.work();
        this.events = runtime.events();
        this.failures = failures;
        this.lostConnections = lostConnections;
        this.whenEnded = whenEnded;
        this.activity = new ConsumerActivity(clock.wallMs());
        this.unconfirmed = new UnconfirmedRedeliveries(runtime.timers());
        this.bindings = new QueueBindings(runtime.timers(), session.outbox(), this);
        var suspects = new PoisonMessageDetector(runtime.timers(), bindings::wake);
        this.credit = new ConsumerCredit(
                subscription.prefetch(),
                session.outbox(),
                session.requests,
                bindings.pull,
                runtime.deliveries().newShare(bindings::wake),
                suspects,
                isApplication());
        Change joined = new Change.ActorJoined(
                subscription.consumerId(), subscription.destination().toString(), null);
        this.actor = journal.write(session.actor(), Reason.REQUESTED, joined).sequence();
    }

    public Subscription subscription() {
        return subscription;
    }

    public ConsumerActivity activity() {
        return activity;
    }

    public ConsumerCredit credit() {
        return credit;
    }

    public ConsumerFilter filter() {
        return filter;
    }

    public SessionContext session() {
        return session;
    }

    /** Another broker is not blamed, timed or given suspects alone, since it only passes messages on. */
    private boolean isApplication() {
        return subscription.demand() == null;
    }

    @Override
    public @Nullable Delivery find(MessageId id) {
        return held.find(id);
    }

    @Override
    public List<Delivery> between(@Nullable Delivery first, Delivery last) {
        return held.between((EngineDelivery) first, (EngineDelivery) last);
    }

    @Override
    public List<Delivery> from(Delivery first, int count) {
        return held.from((EngineDelivery) first, count);
    }

    @Override
    public List<Delivery> held() {
        return held.stream()
                .filter(EngineDelivery::wasSent)
                .map(Delivery.class::cast)
                .toList();
    }

    @Override
    public long lastSettledSequence() {
        return lastSettledSequence;
    }

    @Override
    public void setPrefetch(int prefetch) {
        credit.setPrefetch(prefetch);
        bindings.wake();
    }

    @Override
    public void pull(long timeoutMs) {
        session.requests.then(() -> {
            if (open) {
                activity.lastPullMs = clock.wallMs();
                bindings.pull.start(timeoutMs);
            }
        });
    }

    @Override
    public void limitDeliveries(long total) {
        credit.limitDeliveries(total);
        bindings.wake();
    }

    @Override
    public void drain() {
        session.requests.then(() -> {
            if (open) {
                bindings.pull.drain();
            }
        });
    }

    @Override
    public boolean wantsMore() {
        return bindings.pull.isPending() || credit.unusedPrefetch() > 0;
    }

    @Override
    public boolean hasRoom() {
        return credit.hasRoom();
    }

    @Override
    public void pullEnded(boolean drained) {
        credit.spendRest();
        session.outbox().add(new Effect.Tell(0, 0, () -> {
            if (isListening() && drained) {
                listener.drained();
            } else if (isListening()) {
                listener.nothingPulled();
            }
        }));
    }

    @Override
    public void received(Delivery last) {
        for (var at = (EngineDelivery) last;
                open && at != null && at.subscriber == this && at.held && !at.received;
                at = at.previous) {
            at.received = true;
            at.counted = false;
            freePrefetch(at);
            unconfirmed.taken(at);
        }
        bindings.wake();
    }

    @Override
    public void acknowledge(List<Delivery> deliveries, @Nullable Transaction transaction) {
        settleInOrder(deliveries, (EngineTransaction) transaction, Reason.ACKNOWLEDGED);
    }

    @Override
    public void forwarded(List<Delivery> deliveries) {
        settleInOrder(deliveries, null, Reason.FORWARDED);
    }

    private void settleInOrder(List<Delivery> deliveries, @Nullable EngineTransaction transaction, Reason reason) {
        if (session.requests.takesAtOnce(deliveries.size())) {
            settle(deliveries, transaction, reason);
        } else {
            session.requests.inChunks(List.copyOf(deliveries), 1, some -> settle(some, transaction, reason));
        }
    }

    /** For those that it still holds when their turn comes. */
    private void forEachHeld(List<Delivery> deliveries, Consumer<EngineDelivery> action) {
        if (session.requests.takesAtOnce(deliveries.size())) {
            settleable(deliveries).forEach(action);
        } else {
            session.requests.inChunks(
                    List.copyOf(deliveries), 2, some -> settleable(some).forEach(action));
        }
    }

    /** Lets go of deliveries that stay out. {@code putOnHold} gets those of one backlog at a time, and records that. */
    public void handOver(List<Delivery> deliveries, Consumer<List<EngineDelivery>> putOnHold) {
        session.requests.finish();
        for (List<EngineDelivery> run : EngineDelivery.runs(settleable(deliveries), EngineDelivery::queue)) {
            putOnHold.accept(run);
            run.forEach(this::release);
            activity.acknowledged += run.size();
            activity.lastAckMs = clock.wallMs();
            session.dependOnLog();
        }
    }

    void settle(List<Delivery> deliveries, @Nullable EngineTransaction transaction, Reason reason) {
        bindings.wake();
        for (List<EngineDelivery> run : EngineDelivery.runs(settleable(deliveries), EngineDelivery::queue)) {
            activity.lastAckMs = clock.wallMs();
            run.forEach(unconfirmed::taken);
            EntryRefs refs = EngineDelivery.refs(run);
            if (transaction == null) {
                activity.acknowledged += run.size();
                journal.write(actor, reason, new Change.Settled(refs));
                run.forEach(this::settled);
            } else {
                journal.write(actor, Reason.REQUESTED, new Change.Acknowledged(refs));
                run.forEach(this::freePrefetch);
                transaction.acknowledge(run, refs, reason);
            }
        }
    }

    @Override
    public void reconsider() {
        bindings.all().forEach(binding -> binding.queue.judgeAfresh(binding.consumer));
    }

    @Override
    public void reject(List<Delivery> deliveries, Reason reason, @Nullable String cause) {
        activity.lastAckMs = clock.wallMs();
        boolean failed = reason == Reason.REJECTED || reason == Reason.RETRIES_EXHAUSTED;
        if (failed && rollbackExcused) {
            rollbackExcused = false;
            forEachHeld(
                    deliveries,
                    delivery -> giveBack(delivery, delivery.attempts().marked(), Reason.CONNECTION_LOST));
            return;
        }
        boolean alone = isAlone(deliveries);
        forEachHeld(deliveries, delivery -> {
            unconfirmed.taken(delivery);
            if (failed && delivery.queue().policy().failures().retry() != null) {
                fail(delivery, reason, alone, cause);
            } else {
                Attempts attempts = failed ? afterFailure(delivery) : delivery.attempts();
                failures.deadLetter(delivery.queue(), delivery.position(), actor, reason, attempts.deliveries(), cause);
                settled(delivery);
            }
        });
    }

    /** Whether only one of them is left to be settled. */
    private boolean isAlone(List<Delivery> deliveries) {
        return deliveries.stream()
                        .filter(Delivery::isHeld)
                        .filter(each -> !each.isAcknowledged())
                        .limit(2)
                        .count()
                == 1;
    }

    @Override
    public void giveBack(List<Delivery> deliveries) {
        forEachHeld(deliveries, delivery -> giveBack(delivery, delivery.attempts(), Reason.REQUESTED));
    }

    @Override
    public void redeliver(List<Delivery> deliveries, @Nullable String cause) {
        activity.lastAckMs = clock.wallMs();
        boolean alone = isAlone(deliveries);
        forEachHeld(deliveries, delivery -> {
            if (delivery.queue().policy().failures().retry() == null) {
                giveBack(delivery, afterFailure(delivery), Reason.REJECTED);
            } else {
                fail(delivery, Reason.REJECTED, alone, cause);
            }
        });
    }

    private void fail(EngineDelivery delivery, Reason reason, boolean alone, @Nullable String cause) {
        failures.fail(delivery, afterFailure(delivery), new FailureHandler.Failure(reason, alone, true, false, cause));
        returned(delivery);
    }

    private static Attempts afterFailure(EngineDelivery delivery) {
        return delivery.counted ? delivery.attempts() : delivery.attempts().delivered();
    }

    @Override
    public boolean rejectedAsDuplicate(Delivery duplicate) {
        session.requests.finish();
        boolean isReplayed =
                subscription.retroactive() && duplicate.consumedFrom().isTopic() && subscription.durableName() == null;
        for (EngineDelivery delivery : settleable(List.of(duplicate))) {
            if (isReplayed) {
                delivery.queue().drop(delivery.position(), actor, Reason.CLIENT_DUPLICATE);
                settled(delivery);
            } else {
                unconfirmed.rejected(delivery);
                giveBack(delivery, delivery.attempts().marked(), Reason.CLIENT_DUPLICATE);
            }
        }
        return !isReplayed;
    }

    @Override
    public void expectRejectedDuplicates() {
        unconfirmed.expect();
    }

    @Override
    public void excuseNextRollback() {
        rollbackExcused = lastSettledSequence == 0;
    }

    @Override
    public void retriedLocally(List<Delivery> deliveries) {
        forEachHeld(deliveries, delivery -> {
            if (!delivery.transacted) {
                countRetry(delivery);
            }
        });
        session.requests.then(() -> rollbackExcused = false);
    }

    @Override
    public void close(@Nullable Delivery lastSeen) {
        closing = true;
        session.requests.forEach(
                List.of(this),
                EngineSession.END_WEIGHT,
                self -> end(
                        Reason.CONSUMER_CLOSED,
                        lastSeen == null ? 0 : between(null, lastSeen).size()));
    }

    /** Ends it. At a clean close, the first {@code seen} of its deliveries count as delivered. */
    void end(Reason reason, int seen) {
        if (!open) {
            return;
        }
        open = false;
        bindings.pull.stop();
        unconfirmed.endWaiting();
        var ending = !isApplication()
                ? DeliveryReturn.Ending.INTERRUPTED
                : reason == Reason.CONNECTION_LOST || ackDeadline.wasMissed()
                        ? DeliveryReturn.Ending.CRASHED
                        : reason == Reason.CONSUMER_CLOSED
                                ? DeliveryReturn.Ending.CLOSED
                                : DeliveryReturn.Ending.INTERRUPTED;
        var returning = new DeliveryReturn(this, failures, lostConnections, work, reason, ending, seen);
        boolean allBack = returning.begin();
        List<QueueBinding> left = bindings.removeAll();
        whenEnded.accept(this);
        Runnable leave = () -> journal.write(actor, reason, new Change.ActorLeft());
        if (allBack) {
            leave.run();
        } else {
            returning.goOn(left.stream().map(binding -> binding.queue).toList(), leave);
        }
        session.requests.forEach(left, 1, this::leave);
        session.requests.then(
                () -> events.publishAndDrain(new BrokerEvent.ConsumerRemoved(session.client(), subscription)));
    }

    /** A plain topic subscription lasts as long as its subscribers, and any transaction that acknowledged from it. */
    private void leave(QueueBinding binding) {
        if (binding.leave()
                && binding.queue.destination().isTopic()
                && subscription.durableName() == null
                && !binding.queue.hasSubscribers()) {
            binding.queue.retire(Reason.UNSUBSCRIBED, actor);
        }
    }

    /** Its message is damaged. The rest of its group cannot have been sent yet, and must not be. */
    void cannotRead(EngineDelivery damaged) {
        List<EngineDelivery> behind = damaged.successorsInGroup().toList();
        if (damaged.firstOfGroup()) {
            damaged.queue().groups().drain(damaged.group());
        }
        unconfirmed.resume(damaged);
        failures.quarantine(damaged);
        returned(damaged);
        behind.forEach(each -> giveBack(each, each.attempts(), Reason.REQUESTED));
        if (open && credit.pulls()) {
            bindings.pull.startAgain();
        }
    }

    /** The transaction that acknowledged it rolled back. An open subscriber's client keeps it and tries again. */
    void rolledBack(EngineDelivery delivery) {
        if (open) {
            countRetry(delivery);
        } else {
            giveBack(delivery, afterRollback(delivery), Reason.ROLLED_BACK);
        }
    }

    /** Its entry has left the backlog. */
    void settled(EngineDelivery delivery) {
        release(delivery);
        delivery.queue().released(delivery.position(), delivery.group());
        lastSettledSequence = delivery.sequence();
        rollbackExcused = false;
        delivery.queue().deleteIfDone(actor);
    }

    void giveBack(EngineDelivery delivery, Attempts attempts, Reason reason) {
        unconfirmed.resume(delivery);
        failures.giveBack(delivery, attempts, reason);
        returned(delivery);
    }

    /** Its backlog has taken it back. */
    void returned(EngineDelivery delivery) {
        release(delivery);
        delivery.queue().deleteIfDone(actor);
    }

    private Attempts afterRollback(EngineDelivery delivery) {
        return rollbackExcused
                ? delivery.attempts().marked()
                : delivery.attempts().delivered();
    }

    private void countRetry(EngineDelivery delivery) {
        EntryRefs ref = delivery.queue().ref(delivery.position());
        journal.write(actor, Reason.ROLLED_BACK, new Change.AttemptEnded(ref, afterRollback(delivery), true, 0));
        retriedHeld += delivery.retried ? 0 : 1;
        delivery.retried = true;
        delivery.counted = true;
        delivery.received = false;
        dependOnLog(delivery);
    }

    private void release(EngineDelivery delivery) {
        freePrefetch(delivery);
        if (!delivery.wasSent()) {
            credit.refund();
        }
        held.remove(delivery);
        unconfirmed.resume(delivery);
        delivery.binding.consumer.released();
        bindings.wake();
        retriedHeld -= delivery.retried ? 1 : 0;
        credit.released(delivery.entry, delivery.nameBytes);
        dependOnLog(delivery);
    }

    private void freePrefetch(EngineDelivery delivery) {
        if (delivery.usesCredit) {
            delivery.usesCredit = false;
            credit.freePrefetch();
        }
    }

    private void dependOnLog(EngineDelivery delivery) {
        if (delivery.entry.has(Entry.DURABLE)) {
            session.dependOnLog();
        }
    }

    private List<EngineDelivery> settleable(List<Delivery> deliveries) {
        List<EngineDelivery> valid = new ArrayList<>(deliveries.size());
        for (Delivery each : deliveries) {
            var delivery = (EngineDelivery) each;
            if (open && delivery.subscriber == this && delivery.held && delivery.acknowledgedIn == null) {
                valid.add(delivery);
            }
        }
        return valid;
    }

    void join(Dispatcher queue, long heapBytes) {
        bindings.all().add(new QueueBinding(this, queue, heapBytes, journal, clock));
    }

    void take(EngineDelivery delivery) {
        activity.dispatched++;
        held.add(delivery);
        credit.took(delivery.entry);
        unconfirmed.dispatched(delivery);
    }

    /** A client that acknowledges only at half its prefetch would wait for ever on a smaller share of the heap. */
    void turnedDown() {
        if (!waitsForRequests && session.requests.isBusy()) {
            waitsForRequests = true;
            session.requests.whenIdle(() -> {
                waitsForRequests = false;
                bindings.wake();
            });
        }
        if (credit.lacksHeap()
                && clock.wallMs() - Math.max(acknowledgementAskedMs, activity.lastAckMs) >= ASK_AFTER_MS) {
            acknowledgementAskedMs = clock.wallMs();
            session.outbox().add(new Effect.Tell(0, 0, listener::awaitsAcknowledgement));
        }
    }

    /** Whether it can get further only if its connection is read. */
    boolean needsToBeHeard() {
        return credit.held() > 0 || credit.prefetch() == 0;
    }

    /** Whether it has sat on its oldest message for the queue's whole ack-timeout. */
    boolean missedAckDeadline() {
        EngineDelivery oldest = held.oldest();
        return isApplication()
                && ackDeadline.check(
                        oldest != null && oldest.wasSent() ? oldest : null, clock.elapsedMs(), ackTimeoutMs());
    }

    long ackTimeoutMs() {
        EngineDelivery oldest = held.oldest();
        return oldest == null
                ? DestinationPolicy.UNLIMITED
                : oldest.queue().policy().failures().ackTimeoutMs();
    }

    /** The stock client pauses a whole consumer while it waits to retry a message. */
    boolean isRetrying() {
        return retriedHeld > 0;
    }

    Stream<EngineDelivery> deliveries() {
        return held.stream();
    }

    public @Nullable EngineDelivery oldest() {
        return held.oldest();
    }

    public int groupsOwned() {
        return bindings.all().stream()
                .mapToInt(binding -> binding.consumer.groupsOwned())
                .sum();
    }

    /** It hears nothing more from the moment of its close, which may have to wait its turn. */
    boolean isListening() {
        return open && !closing && session.isOpen();
    }

    public boolean isOpen() {
        return open;
    }
}
