package io.waybill.core.engine;

import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.port.Selector;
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

    /** What keeps it from taking another message. */
    enum Obstacle {
        NONE,
        NOT_PULLING,
        FULL,
        SOCKET_BEHIND,
        ISOLATING
    }

    final Client client;
    final Subscription subscription;
    final Activity activity;
    final Dispatcher dispatcher;
    final SubscriberLink link;
    final long actor;
    final ReadyGroups ready = new ReadyGroups();
    final IdleGroups idle;
    /** What the dispatcher has chosen for it in this turn and not yet recorded. */
    final List<Delivery> picks = new ArrayList<>();

    /** Null unless its selector has to choose among what its backlog holds. */
    final @Nullable Matches matches;

    int groupsOwned;

    private final Engine engine;
    private final @Nullable Selector selector;
    private final HeldDeliveries held = new HeldDeliveries();
    private final Isolation isolation;
    private final Pull pull;
    private final AckDeadline ackDeadline = new AckDeadline();
    private int prefetch;
    private boolean open = true;
    private long lastSettledSequence;
    private int retriedHeld;

    Subscriber(
            Client client,
            Dispatcher dispatcher,
            Subscription subscription,
            @Nullable Selector selector,
            SubscriberLink link,
            long actor) {
        this.engine = client.engine;
        this.client = client;
        this.dispatcher = dispatcher;
        this.subscription = subscription;
        this.selector = selector;
        this.activity = new Activity(engine.clock.wallMs());
        this.link = link;
        this.actor = actor;
        this.prefetch = subscription.prefetch();
        this.idle = new IdleGroups(engine.idleGroups);
        this.isolation = new Isolation(engine.timers, dispatcher::wake);
        this.pull = new Pull(engine.timers, dispatcher::wake);
        // A topic's messages are filtered as they are published, but not its history.
        boolean filtered = subscription.destination().isTopic()
                && !subscription.retroactive()
                && dispatcher.policy.retention() == null;
        this.matches = selector == null || filtered ? null : new Matches(engine, dispatcher, this);
    }

    /** The delivery of that message, if it was sent and is still held. Searches that go in order cost O(1). */
    public @Nullable Delivery find(MessageId id) {
        return held.find(id);
    }

    /**
     * From {@code first} (null for the oldest) to {@code last}, as dispatched; empty if they are the wrong way round.
     */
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
            activity.lastPullMs = engine.clock.wallMs();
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
        activity.lastAckMs = engine.clock.wallMs();
        if (transaction == null) {
            activity.acknowledged += valid.size();
            engine.journal.write(actor, Reason.ACKNOWLEDGED, new Change.Settled(dispatcher.refs(valid)));
            valid.forEach(this::settled);
        } else {
            engine.journal.write(actor, Reason.REQUESTED, new Change.Acknowledged(dispatcher.refs(valid)));
            valid.forEach(held::freeCredit);
            transaction.acknowledge(valid);
            dispatcher.wake();
        }
    }

    /**
     * The client gives up on them. That is a failed attempt if the queue has a retry policy. Otherwise, or if trying
     * again cannot help, they are dead-lettered, or dropped if they are not persistent.
     *
     * @param reason {@code REJECTED}, {@code RETRIES_EXHAUSTED}, {@code CLIENT_DUPLICATE}, or {@code EXPIRED} by the
     *     client's clock
     */
    public void reject(List<Delivery> deliveries, Reason reason, @Nullable String cause) {
        List<Delivery> valid = settleable(deliveries);
        activity.lastAckMs = engine.clock.wallMs();
        boolean failed = reason == Reason.REJECTED || reason == Reason.RETRIES_EXHAUSTED;
        for (Delivery delivery : valid) {
            Attempts attempts = failed && !delivery.counted ? attempts(delivery).delivered() : attempts(delivery);
            if (failed && dispatcher.policy.retry() != null) {
                engine.exits.fail(delivery, attempts, new Exits.Failure(reason, valid.size() == 1, true, cause));
                release(delivery);
            } else {
                engine.exits.deadLetter(dispatcher, delivery.position, actor, reason, attempts.deliveries(), cause);
                settled(delivery);
            }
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
        boolean crashed = reason == Reason.CONNECTION_LOST || ackDeadline.wasMissed();
        boolean alone = deliveries.stream().filter(Delivery::wasSent).count() == 1;
        for (int i = 0; i < deliveries.size(); i++) {
            Delivery delivery = deliveries.get(i);
            if (delivery.acknowledgedIn != null) {
                continue;
            }
            Attempts attempts = attempts(delivery);
            if (crashed && delivery.wasSent()) {
                engine.exits.fail(delivery, attempts.delivered(), new Exits.Failure(reason, alone, false, null));
            } else {
                boolean counts = delivery.wasSent() && (i < seen || delivery.received) && !delivery.counted;
                engine.exits.giveBack(delivery, counts ? attempts.delivered() : attempts, reason);
            }
            release(delivery);
        }
        dispatcher.leave(this);
        client.forget(this);
        engine.journal.write(actor, reason, new Change.ActorLeft());
        deleteBacklogIfDone();
    }

    /** The transaction that acknowledged it rolled back. An open subscriber's client keeps it and tries again. */
    void rolledBack(Delivery delivery) {
        if (open) {
            countRetry(delivery);
        } else {
            engine.exits.giveBack(delivery, attempts(delivery).delivered(), Reason.ROLLED_BACK);
            release(delivery);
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
                actor,
                Reason.ROLLED_BACK,
                new Change.AttemptEnded(dispatcher.ref(delivery.position), attempts, true, 0));
        retriedHeld += delivery.retried ? 0 : 1;
        delivery.retried = true;
        delivery.counted = true;
        delivery.received = false;
        dependOnLog(delivery);
    }

    private void release(Delivery delivery) {
        held.remove(delivery);
        retriedHeld -= delivery.retried ? 1 : 0;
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
        Obstacle obstacle = obstacle(next);
        if (obstacle == Obstacle.ISOLATING) {
            isolation.heldUp(next);
        }
        return obstacle == Obstacle.NONE;
    }

    boolean hasRoom() {
        Obstacle obstacle = obstacle(Attempts.NONE);
        return obstacle == Obstacle.NONE || obstacle == Obstacle.ISOLATING;
    }

    Obstacle obstacle(Attempts next) {
        if (held.size() >= MAX_HELD || (!pull.isPending() && held.usingCredit() >= prefetch)) {
            return prefetch == 0 && !pull.isPending() ? Obstacle.NOT_PULLING : Obstacle.FULL;
        }
        if (!client.outbox.hasWindow()) {
            return Obstacle.SOCKET_BEHIND;
        }
        return isolation.admits(next, held.size()) ? Obstacle.NONE : Obstacle.ISOLATING;
    }

    boolean selects(Message message, int redeliveries) {
        return selector == null || selector.matches(message, redeliveries);
    }

    void take(Delivery delivery) {
        held.add(delivery);
        picks.add(delivery);
        isolation.took(delivery.entry.attempts());
        client.outbox.reserveWindow(delivery.entry.size());
        pull.stop();
    }

    void nothingMoreToDispatch(boolean halted) {
        boolean stillLooking = pull.isOverdue()
                && !halted
                && (!client.outbox.hasWindow() || (matches != null && matches.isSearching()));
        if (pull.isOverdue() && !stillLooking) {
            pull.stop();
            client.outbox.add(new Effect.Tell(0, 0, () -> {
                if (open) {
                    link.nothingPulled();
                }
            }));
        }
    }

    /** Whether it can get further only if its connection is read. */
    boolean needsToBeHeard() {
        return held.size() > 0 || prefetch == 0;
    }

    /** Whether it has sat on its oldest message for the queue's whole ack-timeout. */
    boolean missedAckDeadline() {
        return ackDeadline.check(held.oldest(), engine.clock.elapsedMs(), dispatcher.policy.ackTimeoutMs());
    }

    /** The stock client pauses a whole consumer while it waits to retry a message. */
    boolean isRetrying() {
        return retriedHeld > 0;
    }

    List<Group> groupsInHand() {
        return held.all().stream()
                .map(delivery -> delivery.group)
                .filter(Group::isNamed)
                .distinct()
                .toList();
    }

    @Nullable
    Delivery oldest() {
        return held.oldest();
    }

    @Nullable
    Delivery oldestOf(Group group) {
        Delivery at = held.oldest();
        while (at != null && at.group != group) {
            at = at.next;
        }
        return at;
    }

    int prefetch() {
        return prefetch;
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
