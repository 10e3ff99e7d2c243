package io.waybill.core.state;

import io.waybill.core.message.Destination;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Snapshot.Staged;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;

/** All hard state. It changes only in {@link #apply}, whether a record was just decided or is being replayed. */
public final class BrokerState {

    private final Slab slab;
    private final Totals totals = new Totals();
    private final Backlogs backlogs = new Backlogs();
    private final Destinations destinations = new Destinations();
    private final SeenMessages seen = new SeenMessages();
    private final Map<Long, List<Staged>> transactions = new LinkedHashMap<>();
    private long sequence;
    private String brokerId = "";

    /** {@code entryMemory} gives a buffer of the size asked for, and is never handed anything back. */
    public BrokerState(IntFunction<ByteBuffer> entryMemory) {
        this.slab = new Slab(entryMemory);
    }

    /** The last record applied. */
    public long sequence() {
        return sequence;
    }

    /** Empty until a broker has started on this store. */
    public String brokerId() {
        return brokerId;
    }

    public Backlogs backlogs() {
        return backlogs;
    }

    public Totals totals() {
        return totals;
    }

    public SeenMessages seen() {
        return seen;
    }

    public Destinations destinations() {
        return destinations;
    }

    /** The backlogs that an open transaction will place this message on. */
    public List<Backlog> stagedFor(long message) {
        return transactions.values().stream()
                .flatMap(List::stream)
                .filter(staged -> staged.entry().message() == message)
                .flatMap(staged -> Arrays.stream(staged.backlogs()).mapToObj(backlogs::find))
                .filter(Objects::nonNull)
                .toList();
    }

    public void apply(LogRecord record) {
        if (record.sequence() != sequence + 1) {
            throw new IllegalStateException("record " + record.sequence() + " cannot follow record " + sequence);
        }
        sequence = record.sequence();
        Change change = record.change();
        if (change instanceof Change.Stored stored) {
            store(stored, record.timeMs());
        } else if (change instanceof Change.Dispatched dispatched) {
            markOut(dispatched.entries());
        } else if (change instanceof Change.Settled settled) {
            settle(settled.entries(), record.reason());
        } else if (change instanceof Change.Committed committed) {
            commit(committed);
        } else if (change instanceof Change.RolledBack rolledBack) {
            rollBack(rolledBack.transaction());
        } else if (change instanceof Change.AttemptEnded ended) {
            endAttempt(ended, record.reason());
        } else if (change instanceof Change.DeadLettered deadLettered) {
            move(deadLettered.entry(), deadLettered.toBacklog(), record.reason(), true);
        } else if (change instanceof Change.Redriven redriven) {
            move(redriven.entry(), redriven.toBacklog(), record.reason(), false);
        } else if (change instanceof Change.Discarded discarded) {
            discard(discarded, record.reason());
        } else {
            applyToBacklogs(change, record.reason());
        }
    }

    /** The changes that are not about single messages. */
    private void applyToBacklogs(Change change, Reason reason) {
        if (change instanceof Change.HorizonMoved moved) {
            backlogs.get(moved.backlog()).moveHorizon(moved.position());
        } else if (change instanceof Change.BacklogCreated created) {
            backlogs.add(new Backlog(created.backlog(), created.definition(), slab, totals));
            destinations.noteTopic(created.definition().destination());
        } else if (change instanceof Change.BacklogDeleted deleted) {
            delete(backlogs.get(deleted.backlog()), reason);
        } else if (change instanceof Change.Replayed replayed) {
            replay(backlogs.get(replayed.history()).entries(), backlogs.get(replayed.toBacklog()));
        } else if (change instanceof Change.Switched switched) {
            destinations.setSwitches(switched.destination(), switched.sendPaused(), switched.receivePaused());
        } else if (change instanceof Change.TopicDeleted deleted) {
            destinations.forget(deleted.topic());
        } else if (change instanceof Change.BrokerStarted started) {
            restart(started.brokerId());
        } else if (!(change instanceof Change.ActorJoined
                || change instanceof Change.ActorLeft
                || change instanceof Change.Acknowledged)) {
            throw new IllegalStateException("cannot apply " + change.getClass().getSimpleName());
        }
    }

    private void discard(Change.Discarded discarded, Reason reason) {
        Destination destination = discarded.message().destination();
        if (discarded.backlog() != 0) {
            turnAway(discarded.backlog(), reason);
        } else if (!destination.isTopic()) {
            backlogs.of(destination).forEach(queue -> queue.ledger().countTurnedAway(reason));
        } else {
            if (reason == Reason.NO_SUBSCRIBER) {
                destinations.noteTopic(destination);
            }
            Ledger past = destinations.past(destination);
            if (past != null) {
                past.countTurnedAway(reason);
            }
        }
    }

    private void store(Change.Stored stored, long timeMs) {
        Entry entry = Entry.of(sequence, timeMs, stored.message(), stored.size(), stored.onDisk());
        Staged staged = new Staged(stored.message().id(), entry, stored.backlogs());
        if (stored.transaction() == 0) {
            place(staged);
        } else {
            transactions
                    .computeIfAbsent(stored.transaction(), id -> new ArrayList<>())
                    .add(staged);
        }
    }

    private void place(Staged staged) {
        seen.add(staged.id());
        for (int id : staged.backlogs()) {
            // A subscription can end between a transaction's send and its commit.
            Backlog backlog = backlogs.find(id);
            if (backlog != null) {
                backlog.add(staged.entry());
            }
        }
    }

    private void markOut(EntryRefs refs) {
        Backlog backlog = backlogs.get(refs.backlog());
        for (long position : refs.positions()) {
            backlog.markOut(position);
        }
    }

    private void settle(EntryRefs refs, Reason reason) {
        Backlog backlog = backlogs.get(refs.backlog());
        for (long position : refs.positions()) {
            backlog.remove(position, reason, false);
        }
    }

    private void commit(Change.Committed committed) {
        committed.acknowledged().forEach(refs -> settle(refs, Reason.ACKNOWLEDGED));
        takeStaged(committed.transaction()).forEach(this::place);
    }

    private void rollBack(long transaction) {
        for (Staged staged : takeStaged(transaction)) {
            for (int id : staged.backlogs()) {
                turnAway(id, Reason.ROLLED_BACK);
            }
        }
    }

    private List<Staged> takeStaged(long transaction) {
        List<Staged> staged = transactions.remove(transaction);
        return staged == null ? List.of() : staged;
    }

    private void turnAway(int id, Reason reason) {
        Backlog backlog = backlogs.find(id);
        if (backlog != null) {
            backlog.ledger().countTurnedAway(reason);
        }
    }

    private void endAttempt(Change.AttemptEnded ended, Reason reason) {
        Backlog backlog = backlogs.get(ended.entry().backlog());
        long position = ended.entry().positions()[0];
        if (reason == Reason.ACK_TIMEOUT || reason == Reason.OPERATOR) {
            backlog.entries().setFlag(position, Entry.SEIZED, true);
        }
        backlog.endAttempt(position, ended.attempts(), ended.stillOut(), ended.notBeforeMs());
    }

    /** One that only goes to the end of its own dead-letter queue keeps the note that says where it came from. */
    private void move(EntryRefs ref, int toBacklog, Reason reason, boolean deadLettered) {
        Backlog from = backlogs.get(ref.backlog());
        long position = ref.positions()[0];
        Entry entry = from.entries().get(position);
        boolean keepsNote = toBacklog == ref.backlog() && entry.has(Entry.DEAD_LETTER);
        backlogs.get(toBacklog).add(entry.moved(keepsNote ? entry.note() : sequence, deadLettered));
        from.remove(position, reason, deadLettered);
    }

    private static void replay(Entries history, Backlog to) {
        history.forEach(position -> to.add(history.get(position)));
    }

    private void delete(Backlog backlog, Reason reason) {
        backlog.entries().forEach(position -> backlog.remove(position, reason, false));
        backlogs.remove(backlog);
        Destination destination = backlog.definition().destination();
        Ledger past = destinations.past(destination);
        if (past != null && destination.isTopic()) {
            past.add(backlog.ledger().arrived(), backlog.ledger().lines());
        } else if (past != null) {
            destinations.forget(destination);
        }
    }

    private void restart(String id) {
        brokerId = id;
        List.copyOf(transactions.keySet()).forEach(this::rollBack);
        for (Backlog backlog : List.copyOf(backlogs.all())) {
            if (backlog.definition().isDurable()) {
                backlog.restart();
            } else {
                delete(backlog, Reason.LOST_ON_RESTART);
            }
        }
    }

    /** The state as of now. It reads entries in place, so call {@link #releaseSnapshot} before taking another. */
    public Snapshot snapshot() {
        slab.freeze();
        List<Snapshot.TransactionImage> open = transactions.entrySet().stream()
                .map(each -> new Snapshot.TransactionImage(each.getKey(), List.copyOf(each.getValue())))
                .toList();
        List<Snapshot.BacklogImage> images =
                backlogs.all().stream().map(Backlog::image).toList();
        return new Snapshot(
                new Snapshot.Tables(
                        sequence, brokerId, backlogs.lastId(), images, destinations.image(), seen.image(), open),
                backlogs.all().stream().map(each -> each.entries().freeze()).toList());
    }

    public void releaseSnapshot() {
        slab.thaw();
    }

    /** Fills a new state from a checkpoint: first its tables, then each of its entries. */
    public void restore(Snapshot.Tables tables) {
        sequence = tables.sequence();
        brokerId = tables.brokerId();
        backlogs.reserveIdsUpTo(tables.lastBacklogId());
        for (Snapshot.BacklogImage image : tables.backlogs()) {
            Backlog backlog = new Backlog(image.id(), image.definition(), slab, totals);
            backlog.restore(image);
            backlogs.add(backlog);
        }
        tables.destinations().forEach(destinations::restore);
        seen.restore(tables.producers());
        tables.transactions().forEach(open -> transactions.put(open.id(), new ArrayList<>(open.staged())));
    }

    public void restore(int backlog, long position, Entry entry) {
        backlogs.get(backlog).restore(position, entry);
    }
}
