package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.record.Change;
import io.waybill.core.record.Reason;
import io.waybill.core.record.Settlement;
import io.waybill.core.state.Branch;
import io.waybill.core.state.Entry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A local transaction or an XA branch, good for one commit or rollback. Its sends go to the log as they come, so its
 * size does not depend on the heap, and the commit is one small record.
 */
public final class Transaction {

    static final int MAX_SENDS = 250_000;

    /** For {@link #allowLarge}. */
    public static final int MAX_LARGE_SENDS = 5_000_000;

    /**
     * Where commits that acknowledge wait. One stands only behind those that acknowledge from the same backlogs, since any
     * other request might be waiting for the very room that it frees.
     */
    private record DrainingLine(Destination destination, Set<Dispatcher> drained) {}

    final Staging staging;

    /** Null for a local transaction. */
    final @Nullable String branch;

    final @Nullable String user;

    private final Engine engine;
    private final Map<Dispatcher, List<Delivery>> acknowledged = new LinkedHashMap<>();

    /** What it acknowledged in an earlier process. */
    private final List<Reservation> recovered = new ArrayList<>();

    /** The connection that it ends with. A prepared branch has none. */
    private @Nullable Client owner;

    /** Where it has sent to; null unless it is to {@link #keepItsPlace}. */
    private @Nullable Set<Destination> sentTo;

    private @Nullable String doom;
    private int maxSends = MAX_SENDS;
    private boolean used;
    private boolean repeatsCommittedSends;
    private boolean open = true;

    Transaction(Client owner, @Nullable String branch) {
        this.engine = owner.engine;
        this.owner = owner;
        this.branch = branch;
        this.user = owner.info.user();
        this.staging = new Staging(engine);
    }

    Transaction(Engine engine, Branch prepared) {
        this.engine = engine;
        this.branch = prepared.name();
        this.user = prepared.user();
        this.staging = new Staging(engine, prepared.transaction());
        this.used = true;
        for (Settlement settlement : prepared.settlements()) {
            Dispatcher from = engine.dispatchers.of(
                    engine.state.backlogs().get(settlement.entries().backlog()));
            for (long position : settlement.entries().positions()) {
                recovered.add(Reservation.recovered(from, position));
            }
        }
    }

    /** Makes the commit fail with this reason, as when it acknowledges a message that its consumer does not hold. */
    public void doom(String reason) {
        if (doom == null && !isPrepared()) {
            doom = reason;
        }
    }

    public boolean isDoomed() {
        return doom != null;
    }

    public boolean isPrepared() {
        return owner == null;
    }

    /** Whether nothing was sent or acknowledged in it, or tried to be. */
    public boolean isEmpty() {
        return !used && doom == null;
    }

    /** Whether one of its sends was recognised as a resend of one that has already taken effect. */
    public boolean repeatsCommittedSends() {
        return repeatsCommittedSends;
    }

    /** For a sender that accepts that its commit holds up the broker for a second or so for each million sends. */
    public void allowLarge() {
        maxSends = MAX_LARGE_SENDS;
    }

    /**
     * For a sender that may go on before a commit is answered. The commit then keeps its place among its client's sends and
     * commits to the same destinations, also while they wait for room. Call it before the first send.
     */
    public void keepItsPlace() {
        sentTo = new LinkedHashSet<>();
    }

    /** Acknowledges a message that a mediation wants to go no further. */
    public void discard(Delivery delivery) {
        settle(delivery, Reason.MEDIATION_DISCARDED);
    }

    /** Answers once all of it is safe. If one of its destinations is full and blocks, this is where it waits. */
    public void commit(Reply reply) {
        commit(Objects.requireNonNull(owner), reply);
    }

    public void commit(Client asker, Reply reply) {
        conclude(asker, reply, () -> commitNow(asker.actor));
    }

    /** From its answer on, the branch outlives its connection and the process, and its commit cannot fail or wait. */
    public void prepare(Client asker, Reply reply) {
        conclude(asker, reply, () -> {
            if (owner != null) {
                Change prepared =
                        new Change.Prepared(staging.claimId(), Objects.requireNonNull(branch), user, settlements());
                engine.journal.write(asker.actor, Reason.REQUESTED, prepared);
                staging.dependOnLog();
                owner.forget(this);
                owner = null;
            }
        });
    }

    /** Acknowledged messages stay with their subscribers, whose clients deliver them again by themselves. */
    public void rollBack() {
        rollBack(Objects.requireNonNull(owner));
    }

    /** Follow it with {@link Client#answer}. */
    public void rollBack(Client asker) {
        rollBackNow(asker.actor);
        if (isPrepared()) {
            asker.dependOnLog();
        }
    }

    /** Returns the subscribers that have something of it again. */
    Set<Subscriber> rollBackNow(long actor) {
        Set<Subscriber> holders = new LinkedHashSet<>();
        for (Delivery delivery : abandon(actor)) {
            delivery.subscriber.rolledBack(delivery);
            holders.add(delivery.subscriber);
        }
        return holders;
    }

    /** Ends it without committing, and returns the deliveries that are now unacknowledged again. */
    List<Delivery> abandon(long actor) {
        if (!open) {
            return List.of();
        }
        staging.rollBack(actor);
        recovered.forEach(
                each -> each.giveBack(actor, Reason.ROLLED_BACK, each.attempts().delivered()));
        return end();
    }

    void commitNow(long actor) {
        staging.commit(actor, settlements());
        recovered.forEach(Reservation::end);
        for (Delivery delivery : end()) {
            delivery.subscriber.activity.acknowledged++;
            delivery.subscriber.settled(delivery);
        }
    }

    private void conclude(Client asker, Reply reply, Runnable step) {
        asker.admit(this::lines, new BlockedRequests.Request(0, false, force -> {
            if (doom != null || !open) {
                rollBack(asker);
                String reason = doom != null ? doom : "it had already ended";
                asker.refuse(
                        reply, new Refusal(Refusal.Kind.ROLLED_BACK, "The transaction was rolled back: " + reason));
                return true;
            }
            if (!force && !isPrepared() && staging.mustWait(asker, acknowledged.keySet())) {
                return false;
            }
            step.run();
            if (staging.isDurable()) {
                asker.dependOnLog();
            }
            asker.answer(reply);
            return true;
        }));
    }

    private List<?> lines() {
        if (sentTo == null || sentTo.isEmpty() || doom != null) {
            return List.of(this);
        }
        Set<Dispatcher> drained = Set.copyOf(acknowledged.keySet());
        return drained.isEmpty()
                ? List.copyOf(sentTo)
                : sentTo.stream()
                        .map(destination -> new DrainingLine(destination, drained))
                        .toList();
    }

    private List<Settlement> settlements() {
        Branch prepared = isPrepared() ? engine.state.transactions().branch(staging.id()) : null;
        if (prepared != null) {
            return prepared.settlements();
        }
        List<Settlement> settlements = new ArrayList<>();
        acknowledged.forEach((from, deliveries) -> {
            for (List<Delivery> run : Delivery.runs(deliveries, each -> each.settlesAs)) {
                settlements.add(new Settlement(run.get(0).settlesAs, from.refs(run)));
            }
        });
        return settlements;
    }

    private List<Delivery> end() {
        open = false;
        if (owner != null) {
            owner.forget(this);
        }
        engine.branches.forget(this);
        List<Delivery> deliveries = new ArrayList<>();
        acknowledged.values().forEach(deliveries::addAll);
        deliveries.forEach(delivery -> delivery.acknowledgedIn = null);
        return deliveries;
    }

    void checkTakesMore() throws Refusal {
        if (!open || isPrepared()) {
            throw new Refusal(Refusal.Kind.ROLLED_BACK, "The transaction has already ended");
        }
        if (staging.sends() >= maxSends) {
            throw new Refusal(Refusal.Kind.NO_ROOM, "A transaction may send at most " + maxSends + " messages");
        }
    }

    /** A send names it, whatever becomes of that. */
    void use() {
        used = true;
    }

    /** That send is now part of it. */
    void sent(Message message) {
        if (sentTo != null) {
            sentTo.addAll(engine.router.destinationsOf(message));
        }
    }

    /** Whether this transaction, or anything that has taken effect, has sent the message before. */
    boolean isResend(Message message) {
        boolean committed = engine.state.seen().contains(message.id(), message.userId());
        repeatsCommittedSends |= committed;
        return committed || engine.state.transactions().hasStaged(staging.id(), message.id(), message.userId());
    }

    void settle(Delivery delivery, Reason reason) {
        delivery.subscriber.acknowledge(List.of(delivery), this);
        if (delivery.acknowledgedIn == this) {
            delivery.settlesAs = reason;
        } else {
            doom("its consumer no longer holds the message");
        }
    }

    /** They are all from one backlog. */
    void acknowledge(List<Delivery> deliveries) {
        if (!open || isPrepared()) {
            return;
        }
        used = true;
        for (Delivery delivery : deliveries) {
            delivery.acknowledgedIn = this;
            delivery.settlesAs = Reason.ACKNOWLEDGED;
            delivery.transacted = true;
            if (delivery.entry.has(Entry.DURABLE)) {
                staging.dependOnLog();
            }
        }
        acknowledged
                .computeIfAbsent(deliveries.get(0).dispatcher, unused -> new ArrayList<>())
                .addAll(deliveries);
    }
}
