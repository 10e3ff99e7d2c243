package io.waybill.core.engine.session;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Hold;
import io.waybill.core.engine.routing.FullBacklog;
import io.waybill.core.engine.routing.StagedSends;
import io.waybill.core.engine.runtime.Journal;
import io.waybill.core.message.Destination;
import io.waybill.core.record.Change;
import io.waybill.core.record.Reason;
import io.waybill.core.record.Settlement;
import io.waybill.core.state.Entry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A transaction. Its sends go to the log as they come, so its size does not depend on the heap, and its commit is one small record. */
public final class EngineTransaction implements Transaction {

    static final int MAX_SENDS = 250_000;

    /**
     * Where commits that acknowledge wait. One stands only behind those that acknowledge from the same backlogs, since any
     * other request might be waiting for the very room that it frees.
     */
    private record DrainingLine(Destination destination, Set<Dispatcher> drained) {}

    /** The session that it ends with, and how to tell that session that it no longer does. */
    record Owner(SessionContext session, Consumer<EngineTransaction> release) {}

    final StagedSends staged;

    private final Journal journal;
    private final Map<Dispatcher, List<EngineDelivery>> acknowledged = new LinkedHashMap<>();

    /** What it acknowledged in an earlier process. */
    private final List<Hold> recovered = new ArrayList<>();

    /** Null once it is prepared. */
    private @Nullable Owner owner;

    /** Null until it is prepared. */
    private @Nullable List<Settlement> preparedSettlements;

    /** Where it has sent to; null unless it is to {@link #keepItsPlace}. */
    private @Nullable Set<Destination> sentTo;

    private Runnable whenEnded = () -> {};
    private @Nullable String doom;
    private int maxSends = MAX_SENDS;
    private boolean used;
    private boolean repeatsCommittedSends;
    private boolean open = true;

    EngineTransaction(Journal journal, StagedSends staged, @Nullable Owner owner) {
        this.journal = journal;
        this.staged = staged;
        this.owner = owner;
    }

    /** One that an earlier process prepared. */
    public static EngineTransaction recovered(
            Journal journal, StagedSends staged, List<Settlement> settlements, List<Hold> acknowledged) {
        EngineTransaction transaction = new EngineTransaction(journal, staged, null);
        transaction.preparedSettlements = settlements;
        transaction.recovered.addAll(acknowledged);
        transaction.used = true;
        return transaction;
    }

    public void whenEnded(Runnable action) {
        whenEnded = action;
    }

    @Override
    public void doom(String reason) {
        if (doom == null && !isPrepared()) {
            doom = reason;
        }
    }

    @Override
    public boolean isDoomed() {
        return doom != null;
    }

    @Override
    public boolean isPrepared() {
        return owner == null;
    }

    @Override
    public boolean isEmpty() {
        return !used && doom == null;
    }

    @Override
    public boolean repeatsCommittedSends() {
        return repeatsCommittedSends;
    }

    @Override
    public void allowLarge() {
        maxSends = MAX_LARGE_SENDS;
    }

    @Override
    public void keepItsPlace() {
        sentTo = new LinkedHashSet<>();
    }

    @Override
    public void commit(Reply reply) {
        commit(Objects.requireNonNull(owner).session(), reply);
    }

    public void commit(SessionContext asker, Reply reply) {
        conclude(asker, reply, () -> commitNow(asker.actor()));
    }

    /** From its answer on, it outlives its session and the process, and its commit cannot fail or wait. */
    public void prepare(SessionContext asker, String name, @Nullable String user, Reply reply) {
        conclude(asker, reply, () -> {
            if (owner != null) {
                List<Settlement> settlements = settlements();
                journal.write(
                        asker.actor(),
                        Reason.REQUESTED,
                        new Change.Prepared(staged.claimId(), name, user, settlements));
                preparedSettlements = settlements;
                staged.dependOnLog();
                owner.release().accept(this);
                owner = null;
            }
        });
    }

    @Override
    public void rollBack() {
        rollBack(Objects.requireNonNull(owner).session());
    }

    public void rollBack(SessionContext asker) {
        rollBackNow(asker.actor());
        if (isPrepared()) {
            asker.dependOnLog();
        }
    }

    /** Returns the subscribers that have something of it again. */
    public Set<EngineSubscriber> rollBackNow(long actor) {
        Set<EngineSubscriber> holders = new LinkedHashSet<>();
        for (EngineDelivery delivery : abandon(actor)) {
            delivery.subscriber.rolledBack(delivery);
            holders.add(delivery.subscriber);
        }
        return holders;
    }

    /** Ends it without committing, and returns the deliveries that are now unacknowledged again. */
    List<EngineDelivery> abandon(long actor) {
        if (!open) {
            return List.of();
        }
        staged.rollBack(actor);
        recovered.forEach(
                each -> each.giveBack(actor, Reason.ROLLED_BACK, each.attempts().delivered()));
        return end();
    }

    public void commitNow(long actor) {
        staged.commit(actor, settlements());
        recovered.forEach(Hold::end);
        for (EngineDelivery delivery : end()) {
            delivery.subscriber.activity.acknowledged++;
            delivery.subscriber.settled(delivery);
        }
    }

    private void conclude(SessionContext asker, Reply reply, Runnable step) {
        asker.flowControl().admit(this::lines, new BlockedRequests.Request(0, false, force -> {
            if (doom != null || !open) {
                rollBack(asker);
                String reason = doom != null ? doom : "it had already ended";
                asker.refuse(
                        reply, new Refusal(Refusal.Kind.ROLLED_BACK, "The transaction was rolled back: " + reason));
                return true;
            }
            FullBacklog full = force || isPrepared() ? null : staged.obstacle(acknowledged.keySet());
            if (full != null) {
                asker.flowControl().blockedAt(full);
                return false;
            }
            step.run();
            if (staged.isDurable()) {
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
        if (preparedSettlements != null) {
            return preparedSettlements;
        }
        List<Settlement> settlements = new ArrayList<>();
        for (List<EngineDelivery> fromOneBacklog : acknowledged.values()) {
            for (List<EngineDelivery> run : EngineDelivery.runs(fromOneBacklog, each -> each.settlesAs)) {
                settlements.add(new Settlement(run.get(0).settlesAs, EngineDelivery.refs(run)));
            }
        }
        return settlements;
    }

    private List<EngineDelivery> end() {
        open = false;
        if (owner != null) {
            owner.release().accept(this);
        }
        whenEnded.run();
        List<EngineDelivery> deliveries = new ArrayList<>();
        acknowledged.values().forEach(deliveries::addAll);
        deliveries.forEach(delivery -> delivery.acknowledgedIn = null);
        return deliveries;
    }

    void checkTakesMore() throws Refusal {
        if (!open || isPrepared()) {
            throw new Refusal(Refusal.Kind.ROLLED_BACK, "The transaction has already ended");
        }
        if (staged.sends() >= maxSends) {
            throw new Refusal(Refusal.Kind.NO_ROOM, "A transaction may send at most " + maxSends + " messages");
        }
    }

    /** A send names it, whatever becomes of that. */
    void use() {
        used = true;
    }

    void noteCommittedResend() {
        repeatsCommittedSends = true;
    }

    boolean keepsItsPlace() {
        return sentTo != null;
    }

    void sentTo(List<Destination> destinations) {
        Objects.requireNonNull(sentTo).addAll(destinations);
    }

    /** Acknowledges the delivery, with this as the reason for which it leaves. */
    public void settle(EngineDelivery delivery, Reason reason) {
        delivery.subscriber.acknowledge(List.of(delivery), this);
        if (delivery.acknowledgedIn == this) {
            delivery.settlesAs = reason;
        } else {
            doom("its consumer no longer holds the message");
        }
    }

    /** They are all from one backlog. */
    void acknowledge(List<EngineDelivery> deliveries) {
        if (!open || isPrepared()) {
            return;
        }
        used = true;
        for (EngineDelivery delivery : deliveries) {
            delivery.acknowledgedIn = this;
            delivery.settlesAs = Reason.ACKNOWLEDGED;
            delivery.transacted = true;
            if (delivery.entry.has(Entry.DURABLE)) {
                staged.dependOnLog();
            }
        }
        acknowledged
                .computeIfAbsent(deliveries.get(0).queue(), unused -> new ArrayList<>())
                .addAll(deliveries);
    }
}
