package io.waybill.core.engine;

import io.waybill.core.message.MessageId;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.port.Selector;
import io.waybill.core.record.Attempts;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Entry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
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
    final Sieve sieve;
    final SubscriberLink link;
    final long actor;
    private final List<Seat> seats = new ArrayList<>(1);
    private final List<Seat> waitingForRoom = new ArrayList<>(1);
    private final Engine engine;
    private final HeldDeliveries held = new HeldDeliveries();
    private final Isolation isolation;
    private final Pull pull;
    private final AckDeadline ackDeadline = new AckDeadline();
    private int prefetch;
    private boolean open = true;
    private long lastSettledSequence;
    private int retriedHeld;
    private boolean rollbackExcused;

    Subscriber(Client client, Subscription subscription, @Nullable Selector selector, SubscriberLink link, long actor) {
        this.engine = client.engine;
        this.client = client;

        this.subscription = subscription;
        this.sieve = new Sieve(client, subscription, selector);
        this.activity = new Activity(engine.clock.wallMs());
        this.link = link;
        this.actor = actor;
        this.prefetch = subscription.prefetch();
        this.isolation = new Isolation(engine.timers, this::wake);
        this.pull = new Pull(engine.timers, this::lookEverywhere);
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

    /** At most {@code count} from {@code first} on, as dispatched. */
    public List<Delivery> from(Delivery first, int count) {
        return held.from(first, count);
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
        wake();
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
        wake();
    }

    /** Settles them now, or when the transaction commits. */
    public void acknowledge(List<Delivery> deliveries, @Nullable Transaction transaction) {
        settle(deliveries, transaction, Reason.ACKNOWLEDGED);
    }

    /** Settles them as passed on to another broker. */
    public void forwarded(List<Delivery> deliveries) {
        settle(deliveries, null, Reason.FORWARDED);
    }

    /**
     * Lends messages of queues to the broker of its demand, which frees their credit. Follow it with {@link Client#answer}
     * before they are sent. The loans outlive this subscriber, and are in the order of the deliveries.
     */
    public List<Loan> lend(List<Delivery> deliveries) {
        Demand demand = Objects.requireNonNull(subscription.demand());
        List<Delivery> valid = settleable(deliveries);
        List<Loan> loans = new ArrayList<>(valid.size());
        for (List<Delivery> run : Delivery.runs(valid, each -> each.dispatcher)) {
            loans.addAll(engine.accounts.lend(run, demand, actor));
            run.forEach(this::release);
            activity.acknowledged += run.size();
            activity.lastAckMs = engine.clock.wallMs();
            client.dependOnLog();
        }
        return loans;
    }

    private void settle(List<Delivery> deliveries, @Nullable Transaction transaction, Reason reason) {
        wake();
        for (List<Delivery> run : Delivery.runs(settleable(deliveries), each -> each.dispatcher)) {
            activity.lastAckMs = engine.clock.wallMs();
            EntryRefs refs = run.get(0).dispatcher.refs(run);
            if (transaction == null) {
                activity.acknowledged += run.size();
                engine.journal.write(actor, reason, new Change.Settled(refs));
                run.forEach(this::settled);
            } else {
                engine.journal.write(actor, Reason.REQUESTED, new Change.Acknowledged(refs));
                run.forEach(held::freeCredit);
                transaction.acknowledge(run);
            }
        }
    }

    /** Its demand's filter may now answer otherwise, so what it has passed over is judged again. */
    public void reconsider() {
        for (Seat seat : seats) {
            seat.judgeAfresh();
            seat.dispatcher.roster.elect();
            seat.dispatcher.wake();
        }
    }

    /**
     * The client gives up on them. That is a failed attempt if the queue has a retry policy. Otherwise, or if trying
     * again cannot help, they are dead-lettered, or dropped if they are not persistent.
     *
     * @param reason {@code REJECTED}, {@code RETRIES_EXHAUSTED}, or {@code EXPIRED} by the client's clock
     */
    public void reject(List<Delivery> deliveries, Reason reason, @Nullable String cause) {
        List<Delivery> valid = settleable(deliveries);
        activity.lastAckMs = engine.clock.wallMs();
        boolean failed = reason == Reason.REJECTED || reason == Reason.RETRIES_EXHAUSTED;
        if (failed && rollbackExcused) {
            rollbackExcused = false;
            valid.forEach(delivery -> giveBack(delivery, attempts(delivery).marked(), Reason.CONNECTION_LOST));
            return;
        }
        for (Delivery delivery : valid) {
            Attempts attempts = failed && !delivery.counted ? attempts(delivery).delivered() : attempts(delivery);
            if (failed && delivery.dispatcher.policy.failures().retry() != null) {
                engine.exits.fail(delivery, attempts, new Exits.Failure(reason, valid.size() == 1, true, false, cause));
                release(delivery);
                delivery.dispatcher.deleteIfDone(actor);
            } else {
                engine.exits.deadLetter(
                        delivery.dispatcher, delivery.position, actor, reason, attempts.deliveries(), cause);
                settled(delivery);
            }
        }
    }

    /**
     * The client's duplicate filter turned it away. That says nothing of whether it was processed, so it comes again,
     * unless it is of the history that a retroactive subscriber gets anew with each reconnect.
     *
     * @return whether it comes again
     */
    public boolean rejectedAsDuplicate(Delivery duplicate) {
        boolean isReplayed =
                subscription.retroactive() && duplicate.consumedFrom().isTopic() && subscription.durableName() == null;
        for (Delivery delivery : settleable(List.of(duplicate))) {
            if (isReplayed) {
                engine.exits.drop(delivery.dispatcher, delivery.position, actor, Reason.CLIENT_DUPLICATE);
                settled(delivery);
            } else {
                giveBack(delivery, attempts(delivery).marked(), Reason.CLIENT_DUPLICATE);
            }
        }
        return !isReplayed;
    }

    /**
     * Its client has reconnected, and may have to roll back for that alone. So unless it settles something first, its
     * next rollback uses no attempt, even if the client gives up on the messages for it.
     */
    public void excuseNextRollback() {
        rollbackExcused = lastSettledSequence == 0;
    }

    /** The client keeps them and shows them to its application again. Retries after a rollback are not counted twice. */
    public void retriedLocally(List<Delivery> deliveries) {
        for (Delivery delivery : settleable(deliveries)) {
            if (!delivery.transacted) {
                countRetry(delivery);
            }
        }
        rollbackExcused = false;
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

    /** Ends it. At a clean close, the first {@code seen} of its deliveries count as delivered. */
    void end(Reason reason, int seen) {
        open = false;
        pull.stop();
        giveAllBack(reason, seen);
        List<Seat> left = List.copyOf(seats);
        seats.clear();
        left.forEach(seat -> seat.dispatcher.leave(seat));
        client.forget(this);
        engine.wildcards.forget(this);
        engine.journal.write(actor, reason, new Change.ActorLeft());
        // A plain topic subscription lasts as long as its subscriber, and any transaction that acknowledged from it.
        for (Seat seat : left) {
            if (seat.dispatcher.destination().isTopic() && subscription.durableName() == null) {
                seat.dispatcher.retire(Reason.UNSUBSCRIBED, actor);
            }
        }
        if (Advisories.coversConsumersOf(subscription.destination())) {
            engine.advisories.announce(new Advisory.ConsumerRemoved(client.info, subscription));
        }
    }

    private void giveAllBack(Reason reason, int seen) {
        List<Delivery> deliveries = held.all();
        // How a bridge ends says nothing about the messages that it held.
        boolean isBridge = subscription.demand() != null;
        boolean crashed = !isBridge && (reason == Reason.CONNECTION_LOST || ackDeadline.wasMissed());
        boolean closed = !isBridge && reason == Reason.CONSUMER_CLOSED;
        boolean alone = deliveries.stream().filter(Delivery::wasSent).count() == 1;
        for (int i = 0; i < deliveries.size(); i++) {
            Delivery delivery = deliveries.get(i);
            if (delivery.acknowledgedIn != null) {
                continue;
            }
            Attempts attempts = attempts(delivery);
            if (!delivery.wasSent()) {
                giveBack(delivery, attempts, reason);
            } else if (crashed) {
                failInCrash(delivery, reason, alone, i == 0 || delivery.received || delivery.transacted);
            } else if (closed) {
                boolean counts = (i < seen || delivery.received) && !delivery.counted;
                giveBack(delivery, counts ? attempts.delivered() : attempts, reason);
            } else {
                giveBack(delivery, attempts.marked(), reason);
            }
        }
    }

    /** What the application was not known to have, and so may have lain unread in its buffer, is only marked. */
    private void failInCrash(Delivery delivery, Reason reason, boolean alone, boolean applicationHadIt) {
        Attempts before = attempts(delivery);
        boolean provisional = reason == Reason.CONNECTION_LOST && client.mayReconnect();
        engine.exits.fail(
                delivery,
                applicationHadIt ? before.delivered() : before.marked(),
                new Exits.Failure(reason, alone, false, provisional, null));
        if (provisional) {
            engine.lostConnections.blamed(client.info, delivery.dispatcher, delivery.position, before.marked());
        }
        release(delivery);
        delivery.dispatcher.deleteIfDone(actor);
    }

    void sitAt(Dispatcher dispatcher) {
        Seat seat = new Seat(this, dispatcher);
        seats.add(seat);
        dispatcher.join(seat);
    }

    /** The backlog is being deleted. */
    void leave(Seat seat) {
        seats.remove(seat);
        seat.dispatcher.leave(seat);
    }

    /** The transaction that acknowledged it rolled back. An open subscriber's client keeps it and tries again. */
    void rolledBack(Delivery delivery) {
        if (open) {
            countRetry(delivery);
        } else {
            giveBack(delivery, afterRollback(delivery), Reason.ROLLED_BACK);
        }
    }

    /** Its entry has left the backlog. */
    void settled(Delivery delivery) {
        release(delivery);
        delivery.dispatcher.released(delivery.position, delivery.group);
        lastSettledSequence = delivery.sequence();
        rollbackExcused = false;
        delivery.dispatcher.deleteIfDone(actor);
    }

    private void giveBack(Delivery delivery, Attempts attempts, Reason reason) {
        engine.exits.giveBack(delivery, attempts, reason);
        release(delivery);
        delivery.dispatcher.deleteIfDone(actor);
    }

    private Attempts afterRollback(Delivery delivery) {
        return rollbackExcused
                ? attempts(delivery).marked()
                : attempts(delivery).delivered();
    }

    private void countRetry(Delivery delivery) {
        Attempts attempts = afterRollback(delivery);
        engine.journal.write(
                actor,
                Reason.ROLLED_BACK,
                new Change.AttemptEnded(delivery.dispatcher.ref(delivery.position), attempts, true, 0));
        retriedHeld += delivery.retried ? 0 : 1;
        delivery.retried = true;
        delivery.counted = true;
        delivery.received = false;
        dependOnLog(delivery);
    }

    private void release(Delivery delivery) {
        held.remove(delivery);
        delivery.seat.held--;
        wake();
        retriedHeld -= delivery.retried ? 1 : 0;
        isolation.released(delivery.entry.attempts());
        dependOnLog(delivery);
    }

    private void dependOnLog(Delivery delivery) {
        if (delivery.entry.has(Entry.DURABLE)) {
            client.dependOnLog();
        }
    }

    private static Attempts attempts(Delivery delivery) {
        return delivery.dispatcher.backlog.entries().attempts(delivery.position);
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
        return subscription.demand() != null || isolation.admits(next, held.size())
                ? Obstacle.NONE
                : Obstacle.ISOLATING;
    }

    void take(Delivery delivery) {
        activity.dispatched++;
        held.add(delivery);
        delivery.seat.held++;
        delivery.seat.picks.add(delivery);
        isolation.took(delivery.entry.attempts());
        client.outbox.reserveWindow(delivery.entry.size());
        pull.stop();
    }

    void wakeLater(Seat seat) {
        seat.waitsForRoom = true;
        waitingForRoom.add(seat);
    }

    /** It may have room again. The first backlog to be woken can take it all, so they take turns at being first. */
    void wake() {
        for (int i = 1; i <= waitingForRoom.size(); i++) {
            Seat seat = waitingForRoom.get(i % waitingForRoom.size());
            seat.waitsForRoom = false;
            seat.dispatcher.wake();
        }
        waitingForRoom.clear();
    }

    private void lookEverywhere() {
        Collections.rotate(seats, -1);
        seats.forEach(seat -> seat.dispatcher.wake());
        if (seats.isEmpty()) {
            nothingMoreToDispatch(null);
        }
    }

    /** A pull whose time is up ends once the last of its backlogs has had a look. */
    void nothingMoreToDispatch(@Nullable Seat at) {
        if (!pull.isOverdue()) {
            return;
        }
        for (int i = seats.size() - 1; i >= 0; i--) {
            Seat seat = seats.get(i);
            boolean searching = !client.outbox.hasWindow() || (seat.matches != null && seat.matches.isSearching());
            if ((seat != at && seat.dispatcher.awake) || (searching && !seat.dispatcher.isHalted())) {
                return;
            }
        }
        pull.stop();
        client.outbox.add(new Effect.Tell(0, 0, () -> {
            if (open) {
                link.nothingPulled();
            }
        }));
    }

    /** Its socket has room again. */
    void windowOpened() {
        wake();
        if (pull.isOverdue()) {
            lookEverywhere();
        }
    }

    /** Whether it can get further only if its connection is read. */
    boolean needsToBeHeard() {
        return held.size() > 0 || prefetch == 0;
    }

    /** Whether it has sat on its oldest message for the queue's whole ack-timeout. */
    boolean missedAckDeadline() {
        return subscription.demand() == null
                && ackDeadline.check(held.oldest(), engine.clock.elapsedMs(), ackTimeoutMs());
    }

    long ackTimeoutMs() {
        Delivery oldest = held.oldest();
        return oldest == null
                ? DestinationPolicy.UNLIMITED
                : oldest.dispatcher.policy.failures().ackTimeoutMs();
    }

    /** The stock client pauses a whole consumer while it waits to retry a message. */
    boolean isRetrying() {
        return retriedHeld > 0;
    }

    @Nullable
    Delivery oldest() {
        return held.oldest();
    }

    int groupsOwned() {
        return seats.stream().mapToInt(seat -> seat.groupsOwned).sum();
    }

    int unusedPrefetch() {
        return Math.max(0, prefetch - held.usingCredit());
    }

    int prefetch() {
        return prefetch;
    }

    boolean isOpen() {
        return open;
    }

    int heldCount() {
        return held.size();
    }
}
