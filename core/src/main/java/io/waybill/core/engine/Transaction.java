package io.waybill.core.engine;

import com.carrotsearch.hppc.LongArrayList;
import io.waybill.core.message.MessageId;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Entry;
import io.waybill.core.state.SeenMessages;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A local transaction, good for one commit or rollback. Its sends go to the log as they come, so its size does not
 * depend on the heap, and the commit is one small record.
 */
public final class Transaction {

    static final int MAX_SENDS = 250_000;

    /** Bytes staged for one backlog, which a commit will add to it. */
    private static final class Load {
        long durableBytes;
        long volatileBytes;
    }

    private final Engine engine;
    private final Client client;
    private final SeenMessages seen = new SeenMessages();
    private final Map<Dispatcher, Load> loads = new LinkedHashMap<>();
    private final Map<Dispatcher, List<Delivery>> acknowledged = new LinkedHashMap<>();
    private final LongArrayList keptOnDisk = new LongArrayList();
    private final LongArrayList keptInMemory = new LongArrayList();
    private long id;
    private boolean durable;
    private boolean open = true;
    private @Nullable String doom;

    Transaction(Client client) {
        this.engine = client.engine;
        this.client = client;
    }

    /** Makes the commit fail with this reason, as when it acknowledges a message that its consumer does not hold. */
    public void doom(String reason) {
        if (doom == null) {
            doom = reason;
        }
    }

    public boolean isDoomed() {
        return doom != null;
    }

    /** Answers once all of it is safe. If one of its destinations is full and blocks, this is where it waits. */
    public void commit(Reply reply) {
        if (doom != null || !open) {
            rollBack();
            String reason = doom != null ? doom : "it had already ended";
            client.refuse(reply, new Refusal(Refusal.Kind.ROLLED_BACK, "The transaction was rolled back: " + reason));
        } else {
            client.admit(this, new BlockedRequests.Request(0, false, force -> tryCommit(reply, force)));
        }
    }

    /** Acknowledged messages stay with their subscribers, whose clients deliver them again by themselves. */
    public void rollBack() {
        for (Delivery delivery : abandon()) {
            delivery.subscriber.rolledBack(delivery);
        }
    }

    /** Ends it without committing, and returns the deliveries that are now unacknowledged again. */
    List<Delivery> abandon() {
        if (!open) {
            return List.of();
        }
        if (id != 0) {
            engine.journal.write(client.actor, Reason.ROLLED_BACK, new Change.RolledBack(id));
        }
        return end();
    }

    private boolean tryCommit(Reply reply, boolean force) {
        if (!open) {
            commit(reply);
            return true;
        }
        if (!force && mustWait()) {
            return false;
        }
        if (id != 0 || !acknowledged.isEmpty()) {
            List<EntryRefs> settled = new ArrayList<>();
            acknowledged.forEach((dispatcher, deliveries) -> settled.add(dispatcher.refs(deliveries)));
            engine.journal.write(client.actor, Reason.REQUESTED, new Change.Committed(id, settled));
        }
        if (durable) {
            client.dependOnLog();
            loads.keySet().forEach(Dispatcher::holdVolatileForLog);
        }
        for (Delivery delivery : end()) {
            delivery.subscriber.activity.acknowledged++;
            delivery.subscriber.settled(delivery);
        }
        client.answer(reply);
        return true;
    }

    /** It never waits for room that only its own acknowledgements may be able to make. */
    private boolean mustWait() {
        for (Map.Entry<Dispatcher, Load> each : loads.entrySet()) {
            Dispatcher target = each.getKey();
            Load load = each.getValue();
            Capacity.Limit limit =
                    engine.capacity.blocking(target, load.durableBytes, load.volatileBytes, acknowledged.isEmpty());
            if (limit != null && !acknowledged.containsKey(target)) {
                client.blockedAt(target, limit);
                return true;
            }
        }
        return false;
    }

    private List<Delivery> end() {
        open = false;
        client.forget(this);
        for (int i = 0; i < keptOnDisk.size(); i++) {
            engine.bodies.release(keptOnDisk.get(i), true);
        }
        for (int i = 0; i < keptInMemory.size(); i++) {
            engine.bodies.release(keptInMemory.get(i), false);
        }
        List<Delivery> deliveries = new ArrayList<>();
        acknowledged.values().forEach(deliveries::addAll);
        deliveries.forEach(delivery -> delivery.acknowledgedIn = null);
        return deliveries;
    }

    /** It depends on something durable other than what it stages. */
    void dependOnLog() {
        durable = true;
    }

    void checkTakesMore() throws Refusal {
        if (!open) {
            throw new Refusal(Refusal.Kind.ROLLED_BACK, "The transaction has already ended");
        }
        if (keptOnDisk.size() + keptInMemory.size() >= MAX_SENDS) {
            throw new Refusal(Refusal.Kind.NO_ROOM, "A transaction may send at most " + MAX_SENDS + " messages");
        }
    }

    boolean hasStaged(MessageId message) {
        return seen.contains(message);
    }

    long stagedBytes(Dispatcher target, boolean durableOnes) {
        Load load = loads.get(target);
        return load == null ? 0 : durableOnes ? load.durableBytes : load.volatileBytes;
    }

    /** A transaction is known by the sequence of its first staged message. */
    long idForStaging() {
        if (id == 0) {
            id = engine.journal.nextSequence();
        }
        return id;
    }

    /** Takes over the reference to the message's body. */
    void staged(LogRecord record, Change.Stored stored, List<Dispatcher> targets) {
        seen.add(stored.message().id());
        (stored.onDisk() ? keptOnDisk : keptInMemory).add(record.sequence());
        for (Dispatcher target : targets) {
            Load load = loads.computeIfAbsent(target, unused -> new Load());
            if (Capacity.isDurable(stored.message(), target)) {
                load.durableBytes += stored.size();
                durable = true;
            } else {
                load.volatileBytes += stored.size();
            }
        }
    }

    /** They are all one subscriber's. */
    void acknowledge(List<Delivery> deliveries) {
        if (!open) {
            return;
        }
        for (Delivery delivery : deliveries) {
            delivery.acknowledgedIn = this;
            delivery.transacted = true;
            durable |= delivery.entry.has(Entry.DURABLE);
        }
        acknowledged
                .computeIfAbsent(deliveries.get(0).subscriber.dispatcher, unused -> new ArrayList<>())
                .addAll(deliveries);
    }
}
