package io.waybill.core.engine;

import io.waybill.core.message.MessageId;
import io.waybill.core.record.Attempts;
import io.waybill.core.record.Change;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Entry;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One consumer and what it holds. Deliveries that it no longer holds are ignored wherever they are passed in, and so
 * is every call once it is closed. Follow a call with {@link Client#answer} if the client wants to know it is safe.
 */
public final class Subscriber {

    /** Nothing more is dispatched to a subscriber that has this many unsettled, whatever its prefetch. */
    static final int MAX_HELD = 500_000;

    /** For {@link #pull}. */
    public static final long WAIT_FOREVER = Long.MAX_VALUE;

    final Client client;
    final Dispatcher dispatcher;
    final SubscriberLink link;
    final long actor;
    final ReadyGroups ready = new ReadyGroups();
    final IdleGroups idle;
    /** What the dispatcher has chosen for it in this turn and not yet recorded. */
    final List<Delivery> picks = new ArrayList<>();

    int groupsOwned;

    private final Engine engine;
    private final Subscription subscription;
    private final HeldDeliveries held = new HeldDeliveries();
    private final Isolation isolation;
    private final Pull pull;
    private int prefetch;
    private boolean open = true;
    private long lastSettledSequence;

    Subscriber(Client client, Dispatcher dispatcher, Subscription subscription, SubscriberLink link, long actor) {
        this.engine = client.engine;
        this.client = client;
        this.dispatcher = dispatcher;
        this.subscription = subscription;
        this.link = link;
        this.actor = actor;
        this.prefetch = subscription.prefetch();
        this.idle = new IdleGroups(engine.idleGroups);
        this.isolation = new Isolation(engine.timers, dispatcher::wake);
        this.pull = new Pull(engine.timers, dispatcher::wake);
    }

    /** The delivery of that message, if it was sent and is still held. Searches that go in order cost O(1). */
    public @Nullable Delivery find(MessageId id) {
        return held.find(id);
    }

    /** From {@code first} (null for the oldest) to {@code last}, as dispatched; empty if they are the wrong way round. */
    public List<Delivery> between(@Nullable Delivery first, Delivery last) {
        return held.between(first, last);
    }

    /** All that was sent to it and is unsettled, as dispatched. */
    public List<Delivery> held() {
        return held.all().stream().filter(Delivery::wasSent).toList();
    }

    /** The {@link Delivery#sequence} of what it settled last, or 0. */
    public long lastSettledSequence() {
        return lastSettledSequence;
    }

    public void setPrefetch(int newPrefetch) {
        prefetch = newPrefetch;
        dispatcher.wake();
    }

    /** Asks for one message, whatever the prefetch. With a timeout of 0 it takes only what is there now. */
    public void pull(long timeoutMs) {
        if (open) {
            pull.start(timeoutMs);
        }
    }

    /** The application has taken everything up to this one. That frees prefetch and settles nothing. */
    public void received(Delivery last) {
        for (Delivery at = last; at != null && at.held && !at.received; at = at.previous) {
            at.received = true;
            at.counted = false;
            held.freeCredit(at);
        }
        dispatcher.wake();
    }

    /** Settles them now, or when the transaction commits. */
    public void acknowledge(List<Delivery> deliveries, @Nullable Transaction transaction) {
        List<Delivery> valid = settleable(deliveries);
        if (valid.isEmpty()) {
            return;
        }
        if (transaction == null) {
            engine.journal.write(actor, Reason.ACKNOWLEDGED, new Change.Settled(dispatcher.refs(valid)));
            valid.forEach(this::settled);
        } else {
            valid.forEach(held::freeCredit);
            transaction.acknowledge(valid);
            dispatcher.wake();
        }
    }

    /**
     * The client gives up on them: they are dead-lettered, or dropped if they are not persistent.
     *
     * @param reason {@code REJECTED}, {@code RETRIES_EXHAUSTED}, {@code CLIENT_DUPLICATE}, or {@code EXPIRED} by the
     *     client's clock
     */
    public void reject(List<Delivery> deliveries, Reason reason, @Nullable String cause) {
        for (Delivery delivery : settleable(deliveries)) {
            engine.exits.deadLetter(dispatcher, delivery.position, actor, reason, cause);
            settled(delivery);
        }
    }

    /** The client keeps them and shows them to its application again. Retries after a rollback are not counted twice. */
    public void retriedLocally(List<Delivery> deliveries) {
        for (Delivery delivery : settleable(deliveries)) {
            if (!delivery.transacted) {
                countRetry(delivery);
            }
        }
    }

    /**
     * Closes it and gives back what it holds. What an open transaction acknowledged stays with that transaction.
     *
     * @param lastSeen the last delivery that the application saw, or null for none; only these count as delivered
     */
    public void close(@Nullable Delivery lastSeen) {
        if (open) {
            List<Delivery> seen = lastSeen == null ? List.of() : held.between(null, lastSeen);
            end(Reason.CONSUMER_CLOSED, seen.size());
        }
    }

    /** Ends it with the first {@code seen} of its deliveries counted as delivered. */
    void end(Reason reason, int seen) {
        open = false;
        pull.stop();
        List<Delivery> deliveries = held.all();
        boolean alone = deliveries.stream().filter(Delivery::wasSent).count() == 1;
        for (int i = 0; i < deliveries.size(); i++) {
            Delivery delivery = deliveries.get(i);
            if (delivery.acknowledgedIn == null) {
                giveBack(delivery, attemptsAtEnd(delivery, reason, i < seen, alone), reason);
            }
        }
        dispatcher.leave(this);
        client.forget(this);
        engine.journal.write(actor, reason, new Change.ActorLeft());
        deleteBacklogIfDone();
    }

    private Attempts attemptsAtEnd(Delivery delivery, Reason reason, boolean seen, boolean alone) {
        Attempts attempts = attempts(delivery);
        if (!delivery.wasSent()) {
            return attempts;
        }
        if (reason == Reason.CONNECTION_LOST) {
            return attempts.delivered().failed(alone);
        }
        return (seen || delivery.received) && !delivery.counted ? attempts.delivered() : attempts;
    }

    /** The transaction that acknowledged it rolled back. An open subscriber's client keeps it and tries again. */
    void rolledBack(Delivery delivery) {
        if (open) {
            countRetry(delivery);
        } else {
            giveBack(delivery, attempts(delivery).delivered(), Reason.ROLLED_BACK);
            deleteBacklogIfDone();
        }
    }

    /** Its entry has left the backlog. */
    void settled(Delivery delivery) {
        release(delivery);
        dispatcher.released(delivery);
        lastSettledSequence = delivery.sequence();
        deleteBacklogIfDone();
    }

    private void countRetry(Delivery delivery) {
        Attempts attempts = attempts(delivery).delivered();
        engine.journal.write(
                actor, Reason.ROLLED_BACK, new Change.AttemptEnded(dispatcher.ref(delivery.position), attempts, true));
        delivery.counted = true;
        delivery.received = false;
        dependOnLog(delivery);
    }

    private void giveBack(Delivery delivery, Attempts attempts, Reason reason) {
        engine.exits.giveBack(delivery, attempts, reason);
        release(delivery);
    }

    private void release(Delivery delivery) {
        held.remove(delivery);
        isolation.released(delivery.entry.attempts());
        dependOnLog(delivery);
    }

    private void dependOnLog(Delivery delivery) {
        if (delivery.entry.has(Entry.DURABLE)) {
            client.dependOnLog();
        }
    }

    /** A plain topic subscription lasts as long as its subscriber, and any transaction that acknowledged from it. */
    private void deleteBacklogIfDone() {
        if (!open && held.size() == 0 && subscription.destination().isTopic() && subscription.durableName() == null) {
            engine.dispatchers.delete(dispatcher, actor, Reason.UNSUBSCRIBED);
        }
    }

    private Attempts attempts(Delivery delivery) {
        return dispatcher.backlog.entries().attempts(delivery.position);
    }

    private List<Delivery> settleable(List<Delivery> deliveries) {
        List<Delivery> valid = new ArrayList<>(deliveries.size());
        for (Delivery delivery : deliveries) {
            if (delivery.subscriber == this && delivery.held && delivery.acknowledgedIn == null) {
                valid.add(delivery);
            }
        }
        return valid;
    }

    /** Whether it can take an entry with this history now. If a timer or a socket is in the way, that will wake it. */
    boolean accepts(Attempts next) {
        boolean hasCredit = pull.isPending() || held.usingCredit() < prefetch;
        if (!hasCredit || held.size() >= MAX_HELD || !client.outbox.hasWindow()) {
            return false;
        }
        boolean admitted = isolation.admits(next, held.size());
        if (!admitted) {
            isolation.heldUp(next);
        }
        return admitted;
    }

    void take(Delivery delivery) {
        held.add(delivery);
        picks.add(delivery);
        isolation.took(delivery.entry.attempts());
        client.outbox.reserveWindow(delivery.entry.size());
        pull.stop();
    }

    void nothingMoreToDispatch() {
        if (pull.isOverdue()) {
            pull.stop();
            client.outbox.add(new Effect.NothingPulled(0, this));
        }
    }

    /** Whether it can get further only if its connection is read. */
    boolean needsToBeHeard() {
        return held.size() > 0 || prefetch == 0;
    }

    boolean isOpen() {
        return open;
    }

    boolean isExclusive() {
        return subscription.exclusive();
    }

    int priority() {
        return subscription.priority();
    }

    int heldCount() {
        return held.size();
    }
}
