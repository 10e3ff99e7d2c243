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
import io.waybill.core.policy.ConsumerPolicy.AckWatch;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.port.Clock;
import io.waybill.core.record.Change;
import io.waybill.core.record.Reason;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One consumer: the backlogs that it reads, its credit, and its life from subscribe to close. */
public final class EngineSubscriber implements Subscriber, QueueBindings.Owner {

    private static final long ASK_AFTER_MS = 200;

    final SessionContext session;
    final Subscription subscription;
    final ConsumerActivity activity;
    final ConsumerFilter filter;
    final ConsumerCredit credit;
    final SlowStart slowStart;
    final DeliveryListener listener;
    final QueueBindings bindings;
    final DeliveryOutcomes outcomes;
    final long actor;

    private final Journal journal;
    private final Clock clock;
    private final WorkBudget work;
    private final FailureHandler failures;
    private final LostConnections lostConnections;
    private final Events events;
    private final Consumer<EngineSubscriber> whenEnded;

    private final HeldDeliveries held;
    private final AckDeadline ackDeadline = new AckDeadline();

    private boolean closing;

    private long acknowledgementAskedMs;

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

        this.bindings = new QueueBindings(runtime.timers(), session.outbox(), this);
        var suspects = new PoisonMessageDetector(runtime.timers(), bindings::wake);
        this.slowStart = new SlowStart(runtime.timers(), bindings::wake);
        this.credit = new ConsumerCredit(
                subscription.prefetch(),
                session.outbox(),
                session.requests,
                bindings.pull,
                runtime.deliveries().newShare(bindings::wake),
                suspects,
                slowStart,
                isApplication());
        Change joined = new Change.ActorJoined(
                subscription.consumerId(), subscription.destination().toString(), null);
        this.actor = journal.write(session.actor(), Reason.REQUESTED, joined).sequence();
        this.outcomes =
                new DeliveryOutcomes(session, subscription, actor, activity, credit, bindings, runtime, failures);
        this.held = outcomes.held;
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

    /** That of all its topics, or else of the first queue that it names. Null once it is closed. */
    public @Nullable Dispatcher firstBacklog() {
        return bindings.all().isEmpty() ? null : bindings.all().get(0).queue;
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
        return outcomes.lastSettledSequence();
    }

    @Override
    public void setPrefetch(int prefetch) {
        credit.setPrefetch(prefetch);
        bindings.wake();
    }

    @Override
    public void dropWhenBehind(boolean persistentToo) {
        Dispatcher subscription = firstBacklog();
        if (subscription != null && subscription.destination().isTopic()) {
            subscription.shedding().start(persistentToo);
        }
    }

    @Override
    public void pull(long timeoutMs) {
        session.requests.then(() -> {
            if (isOpen()) {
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
            if (isOpen()) {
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
    public boolean awaitRequests() {
        if (!session.requests.isUnderWay()) {
            return false;
        }
        if (!waitsForRequests) {
            waitsForRequests = true;
            session.requests.whenIdle(() -> {
                waitsForRequests = false;
                bindings.windowOpened();
            });
        }
        return true;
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
    public void acknowledge(List<Delivery> deliveries, @Nullable Transaction transaction) {
        outcomes.settleInOrder(deliveries, (EngineTransaction) transaction, Reason.ACKNOWLEDGED);
    }

    @Override
    public void forwarded(List<Delivery> deliveries) {
        outcomes.settleInOrder(deliveries, null, Reason.FORWARDED);
    }

    /** Lets go of deliveries that stay out. {@code putOnHold} gets those of one backlog at a time, and records that. */
    public void handOver(List<Delivery> deliveries, Consumer<List<EngineDelivery>> putOnHold) {
        outcomes.handOver(deliveries, putOnHold);
    }

    @Override
    public void received(Delivery last) {
        outcomes.received(last);
    }

    @Override
    public void reject(List<Delivery> deliveries, Reason reason, @Nullable String cause) {
        outcomes.reject(deliveries, reason, cause);
    }

    @Override
    public void giveBack(List<Delivery> deliveries) {
        outcomes.giveBack(deliveries);
    }

    @Override
    public void redeliver(List<Delivery> deliveries, @Nullable String cause) {
        outcomes.redeliver(deliveries, cause);
    }

    @Override
    public boolean rejectedAsDuplicate(Delivery duplicate) {
        return outcomes.rejectedAsDuplicate(duplicate);
    }

    @Override
    public void retriedLocally(List<Delivery> deliveries) {
        outcomes.retriedLocally(deliveries);
    }

    @Override
    public void excuseNextRollback() {
        outcomes.excuseNextRollback();
    }

    @Override
    public void reconsider() {
        bindings.all().forEach(binding -> binding.queue.judgeAfresh(binding.consumer));
    }

    @Override
    public void expectRejectedDuplicates() {
        outcomes.unconfirmed.expect();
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
        if (!isOpen()) {
            return;
        }
        bindings.pull.stop();
        credit.ending(seen);
        outcomes.close();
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

    void join(Dispatcher queue, long heapBytes) {
        bindings.all().add(new QueueBinding(this, queue, heapBytes, journal, clock));
    }

    /** A client that acknowledges only at half its prefetch would wait for ever on a smaller share of the heap. */
    void turnedDown() {
        awaitRequests();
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

    /** Whether it has sat on its oldest message for the queue's whole ack-timeout. Its acknowledgement may be waiting its turn. */
    boolean missedAckDeadline() {
        EngineDelivery oldest = held.oldest();
        AckWatch watch = oldest == null
                ? AckWatch.OLDEST_MESSAGE
                : oldest.queue().policy().dispatch().consumers().ackWatch();
        boolean timed = oldest != null
                && oldest.wasSent()
                && (watch != AckWatch.FULL_PREFETCH || (!credit.pulls() && credit.unusedPrefetch() == 0));
        long progress = watch == AckWatch.OLDEST_MESSAGE ? 0 : credit.freed();
        return isApplication()
                && !session.requests.isBusy()
                && ackDeadline.check(timed ? oldest : null, progress, clock.elapsedMs(), ackTimeoutMs());
    }

    long ackTimeoutMs() {
        EngineDelivery oldest = held.oldest();
        return oldest == null
                ? DestinationPolicy.UNLIMITED
                : oldest.queue().policy().failures().ackTimeoutMs();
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
        return isOpen() && !closing && session.isOpen();
    }

    public boolean isOpen() {
        return outcomes.isOpen();
    }
}
