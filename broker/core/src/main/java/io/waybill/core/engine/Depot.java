package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.record.Arrival;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes a routed message to the log: all its copies or, after a crash, none. */
final class Depot {

    /** A message behind more than this will not be dispatched soon enough to be worth caching. */
    private static final long MAX_CACHED_BACKLOG_BYTES = 16 << 20;

    /** What the trace is told of how a message came about. */
    record Lineage(long parent, String step, @Nullable String source) {}

    /**
     * Who stores, and why.
     *
     * @param spills whether bodies go to disk even if memory has room
     * @param arrival null unless the message comes from another broker
     */
    record Consignor(
            long actor,
            Reason reason,
            boolean spills,
            @Nullable Lineage lineage,
            @Nullable Arrival arrival) {
        static final Consignor BROKER = new Consignor(LogRecord.BROKER, Reason.REQUESTED, false, null);

        Consignor(long actor, Reason reason, boolean spills, @Nullable Lineage lineage) {
            this(actor, reason, spills, lineage, null);
        }
    }

    private final Engine engine;
    private final Journal journal;
    private final String mintedProducer;
    private long minted;

    Depot(Engine engine) {
        this.engine = engine;
        this.journal = engine.journal;
        this.mintedProducer =
                MessageId.MINTED_PREFIX + engine.brokerId().replace("ID:", "") + "-" + engine.clock.wallMs() + ":0:0";
    }

    /** An id for a message that the broker makes. */
    MessageId mint() {
        return new MessageId(mintedProducer, ++minted);
    }

    boolean needsDisk(Copy copy, int size) {
        for (Dispatcher target : copy.targets()) {
            if (copy.isDurableAt(target) || target.isHistory()) {
                return true;
            }
        }
        return !engine.bodies.hasMemoryFor(size);
    }

    /** Sends as the broker, over any limit, since no sender is there to wait. A refusal is recorded. */
    void publish(Message message, Consignor by, @Nullable Staging staging) {
        try {
            List<Copy> copies = engine.router.route(message, null);
            if (copies.isEmpty()) {
                discard(message, by, engine.router.whyUnwanted(message), 0, null);
            }
            store(copies, by, staging);
        } catch (Refusal refusal) {
            discard(message, by, refusal.reason, 0, refusal.at);
        }
    }

    /** {@code staging} is null outside a transaction. */
    void store(List<Copy> copies, Consignor by, @Nullable Staging staging) {
        if (staging == null && copies.size() > 1) {
            storeTogether(copies, by);
            return;
        }
        for (Copy copy : copies) {
            store(copy, by, staging);
        }
    }

    /** In a transaction of the broker's own, whose reason tells the trace that the sender had none. */
    private void storeTogether(List<Copy> copies, Consignor by) {
        Reason reason = by.reason() == Reason.REQUESTED ? Reason.FORWARDED : by.reason();
        Staging together = new Staging(engine);
        store(copies, new Consignor(by.actor(), reason, by.spills(), by.lineage(), by.arrival()), together);
        together.commit(by.actor(), List.of());
    }

    void discard(Message message, Consignor by, Reason reason, int backlog, @Nullable Destination refusedAt) {
        noteLineage(by.actor(), by.lineage(), 1);
        journal.write(by.actor(), reason, new Change.Discarded(message.withoutBody(), backlog, refusedAt));
    }

    private void store(Copy copy, Consignor by, @Nullable Staging staging) {
        int size = copy.message().size();
        boolean onDisk = by.spills() || needsDisk(copy, size);
        int[] backlogs = new int[copy.targets().size()];
        boolean wantedSoon = false;
        for (int i = 0; i < backlogs.length; i++) {
            Dispatcher target = copy.targets().get(i);
            backlogs[i] = target.backlog.id();
            wantedSoon |= target.hasSubscribers() && target.backlog.bytes(true) < MAX_CACHED_BACKLOG_BYTES;
        }
        noteLineage(by.actor(), by.lineage(), copy.passed().isEmpty() ? 1 : 2);
        if (!copy.passed().isEmpty()) {
            String path = copy.passed().stream().map(Destination::toString).collect(Collectors.joining(", "));
            noteLineage(by.actor(), new Lineage(0, Change.Derived.ROUTING_PATH, path), 1);
        }
        long transaction = staging == null ? 0 : staging.claimId();
        Change.Stored stored = new Change.Stored(
                copy.message(), onDisk, size, backlogs, transaction, copy.sentTo(), copy.dueAtMs(), by.arrival());
        LogRecord record = journal.prepare(by.actor(), by.reason(), stored);
        boolean kept = (wantedSoon || !onDisk) && engine.bodies.keep(record, size, onDisk);
        journal.write(record);
        if (staging != null) {
            staging.staged(copy, size, kept ? record.sequence() : 0, onDisk);
        } else if (kept) {
            engine.bodies.release(record.sequence(), onDisk);
        }
    }

    /** It stands before the record that it is about, so that the trace knows both when it meets the message. */
    private void noteLineage(long actor, @Nullable Lineage lineage, int recordsAhead) {
        if (lineage != null) {
            long message = journal.nextSequence() + recordsAhead;
            journal.write(
                    actor,
                    Reason.REQUESTED,
                    new Change.Derived(message, lineage.parent(), lineage.step(), lineage.source()));
        }
    }
}
