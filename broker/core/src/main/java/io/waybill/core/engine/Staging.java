package io.waybill.core.engine;

import com.carrotsearch.hppc.LongArrayList;
import io.waybill.core.record.Change;
import io.waybill.core.record.Reason;
import io.waybill.core.record.Settlement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The sends of one transaction. They are in the log already; this knows what they will weigh, and holds their bodies. */
final class Staging {

    /** Bytes staged for one backlog, which a commit will add to it. */
    private static final class Load {
        long durableBytes;
        long volatileBytes;
    }

    private final Engine engine;
    private final Map<Dispatcher, Load> loads = new LinkedHashMap<>();
    private final LongArrayList keptOnDisk = new LongArrayList();
    private final LongArrayList keptInMemory = new LongArrayList();
    private long id;
    private int sends;
    private boolean durable;

    Staging(Engine engine) {
        this.engine = engine;
    }

    /** For a transaction that an earlier process prepared. */
    Staging(Engine engine, long id) {
        this(engine);
        this.id = id;
        this.durable = true;
        engine.state.transactions().stagedBy(id).keySet().forEach(backlog -> load(engine.dispatchers.of(backlog)));
    }

    /** 0 until it has a record. */
    long id() {
        return id;
    }

    /** A transaction is known by the sequence of its first record, which must be the next to be written. */
    long claimId() {
        if (id == 0) {
            id = engine.journal.nextSequence();
        }
        return id;
    }

    int sends() {
        return sends;
    }

    boolean isDurable() {
        return durable;
    }

    /** Its commit depends on something durable other than what it stages. */
    void dependOnLog() {
        durable = true;
    }

    long bytes(Dispatcher target, boolean durableOnes) {
        Load load = loads.get(target);
        return load == null ? 0 : durableOnes ? load.durableBytes : load.volatileBytes;
    }

    /** Takes over the reference to the body of the record {@code kept}, unless that is 0. */
    void staged(Copy copy, int size, long kept, boolean onDisk) {
        sends++;
        if (kept != 0) {
            (onDisk ? keptOnDisk : keptInMemory).add(kept);
        }
        for (Dispatcher target : copy.targets()) {
            if (copy.isDurableAt(target)) {
                load(target).durableBytes += size;
                durable = true;
            } else {
                load(target).volatileBytes += size;
            }
        }
    }

    private Load load(Dispatcher target) {
        Load load = loads.get(target);
        if (load == null) {
            load = new Load();
            loads.put(target, load);
            target.awaitedCommits++;
        }
        return load;
    }

    /** It never waits for room that only its own acknowledgements, on the backlogs {@code draining}, can make. */
    boolean mustWait(Client client, Set<Dispatcher> draining) {
        for (Map.Entry<Dispatcher, Load> each : loads.entrySet()) {
            Dispatcher target = each.getKey();
            Load load = each.getValue();
            Capacity.Limit limit =
                    engine.capacity.blocking(target, load.durableBytes, load.volatileBytes, draining.isEmpty());
            if (limit != null && !draining.contains(target)) {
                client.blockedAt(target, limit);
                return true;
            }
        }
        return false;
    }

    void commit(long actor, List<Settlement> settlements) {
        if (id != 0 || !settlements.isEmpty()) {
            engine.journal.write(actor, Reason.REQUESTED, new Change.Committed(id, settlements));
        }
        if (durable) {
            loads.keySet().forEach(Dispatcher::holdVolatileForLog);
        }
        end();
    }

    void rollBack(long actor) {
        if (id != 0) {
            engine.journal.write(actor, Reason.ROLLED_BACK, new Change.RolledBack(id));
        }
        end();
    }

    private void end() {
        loads.keySet().forEach(target -> target.awaitedCommits--);
        for (int i = 0; i < keptOnDisk.size(); i++) {
            engine.bodies.release(keptOnDisk.get(i), true);
        }
        for (int i = 0; i < keptInMemory.size(); i++) {
            engine.bodies.release(keptInMemory.get(i), false);
        }
    }
}
