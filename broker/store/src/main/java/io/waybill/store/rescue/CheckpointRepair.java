package io.waybill.store.rescue;

import com.carrotsearch.hppc.IntHashSet;
import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.LongArrayList;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import io.waybill.core.state.Ledger;
import io.waybill.core.state.OpenTransactions;
import io.waybill.core.state.Snapshot;
import io.waybill.core.state.Transfer;
import io.waybill.store.SequenceBitmap;
import io.waybill.store.format.ReadableCheckpoint;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/**
 * Restores a checkpoint that lacks some frames. Its intact frames are exact, and a backlog's ledger says whether all of
 * its entries are among them. Only a backlog that is short is rebuilt from the older log, which may overstate it.
 */
final class CheckpointRepair implements ReadableLog.Visitor {

    private final ReadableCheckpoint checkpoint;
    private final Snapshot.Tables tables;
    private final ReadableLog log;
    private final DamageReport report;

    /** Gives what the log alone makes of the time up to the checkpoint. */
    private final SalvageReplay older;

    private final IntLongHashMap intactEntries = new IntLongHashMap();
    private final IntLongHashMap nextPositions = new IntLongHashMap();
    private final Set<Long> openTransactions = new LinkedHashSet<>();

    /** The records of those transactions, which are not for the older replay to decide. */
    private final LongArrayList undecided = new LongArrayList();

    private final IntHashSet rebuilt = new IntHashSet();

    CheckpointRepair(
            ReadableCheckpoint checkpoint,
            Snapshot.Tables tables,
            ReadableLog log,
            SalvageReplay older,
            DamageReport report) {
        this.checkpoint = checkpoint;
        this.tables = tables;
        this.log = log;
        this.older = older;
        this.report = report;
    }

    /** Fills the replay's state, which must be new. */
    void restore(SalvageReplay into, LongPredicate committed) throws IOException {
        SequenceBitmap placed = new SequenceBitmap();
        tables.transactions().forEach(transaction -> openTransactions.add(transaction.id()));
        checkpoint.forEachEntry((transaction, backlog, position, entry) -> {
            if (transaction != 0) {
                openTransactions.add(transaction);
            } else {
                intactEntries.addTo(backlog, 1);
                placed.add(entry.message());
                nextPositions.put(backlog, Math.max(position + 1, nextPositions.get(backlog)));
            }
        });
        older.expectCompaction(committed, placed::contains);
        log.forEach(1, tables.sequence() + 1, this);
        into.mendFromTheStart();
        List<Snapshot.BacklogImage> backlogs = backlogs();
        BrokerState state = into.salvage.state;
        state.restore(new Snapshot.Tables(
                tables.sequence(),
                tables.brokerId(),
                tables.lastBacklogId(),
                backlogs,
                tables.destinations(),
                tables.stoppedFlows(),
                tables.producers(),
                tables.transactions(),
                transfers()));
        restoreEntries(into);
        restoreTransactions(into);
        if (!rebuilt.isEmpty()) {
            restoreSetAside(into);
            into.settledUnseen.addAll(older.settledUnseen);
        }
        if (checkpoint.mayLackTables()) {
            report.notes.add("A part of the checkpoint's tables is lost. It may have held an empty queue or durable"
                    + " subscription, a pause, a producer's seen ids, a prepared transaction or a transfer.");
        }
    }

    boolean hasRebuiltAny() {
        return !rebuilt.isEmpty();
    }

    @Override
    public void visit(LogRecord record) throws IOException {
        long transaction = record.change() instanceof Change.Stored stored
                ? stored.transaction()
                : record.change() instanceof Change.Prepared prepared ? prepared.transaction() : 0;
        if (openTransactions.contains(transaction)) {
            undecided.add(record.sequence());
        } else {
            older.visit(record);
        }
    }

    @Override
    public void meet(ReadableLog.Gap gap) throws IOException {
        older.meet(gap);
    }

    private List<Snapshot.BacklogImage> backlogs() throws IOException {
        Map<Integer, Snapshot.BacklogImage> images = new TreeMap<>();
        for (Snapshot.BacklogImage image : tables.backlogs()) {
            long depth = image.arrived()
                    - image.left().stream().mapToLong(Ledger.Line::count).sum();
            boolean isShort = intactEntries.get(image.id()) < depth;
            images.put(image.id(), isShort ? rebuild(image.id(), depth) : image);
        }
        if (checkpoint.mayLackBacklogs()) {
            for (int id : IntStream.concat(
                            IntStream.of(intactEntries.keys().toArray()),
                            older.salvage.state.backlogs().all().stream().mapToInt(Backlog::id))
                    .toArray()) {
                if (!images.containsKey(id)) {
                    images.put(
                            id,
                            checkpoint.mayLackEntries()
                                    ? rebuild(id, 0)
                                    : image(id, nextPositions.get(id), intactEntries.get(id)));
                }
            }
        }
        return List.copyOf(images.values());
    }

    private Snapshot.BacklogImage rebuild(int id, long depth) throws IOException {
        rebuilt.add(id);
        Backlog backlog = older.salvage.backlog(id);
        // Such as those that a subscription took over from a topic's history.
        long[] next = {backlog.nextPosition()};
        Map<Long, Entry> onlyInCheckpoint = new TreeMap<>();
        checkpoint.forEachEntry((transaction, of, position, entry) -> {
            if (transaction == 0 && of == id && !older.salvage.holds(id, entry.message())) {
                onlyInCheckpoint.put(position, entry);
            }
        });
        onlyInCheckpoint.values().forEach(entry -> older.salvage.state.restore(0, id, next[0]++, entry));
        report.notes.add(
                "The checkpoint's entries for " + backlog.definition() + " were rebuilt from the log, which gave "
                        + backlog.depth() + (depth == 0 ? "." : " where it had " + depth + "."));
        return image(id, next[0], backlog.depth());
    }

    /** Its ledger starts anew, and all that it holds counts as perhaps delivered. */
    private Snapshot.BacklogImage image(int id, long nextPosition, long depth) {
        return new Snapshot.BacklogImage(
                id, older.salvage.definition(id), nextPosition, nextPosition, depth, List.of());
    }

    /** Transfers know their entries by position, and a rebuilt backlog has other positions. */
    private List<Transfer> transfers() {
        return tables.transfers().stream()
                .filter(transfer -> !rebuilt.contains(transfer.backlog()))
                .toList();
    }

    private void restoreEntries(SalvageReplay into) throws IOException {
        BrokerState state = into.salvage.state;
        checkpoint.forEachEntry((transaction, backlog, position, entry) -> {
            if (transaction != 0 || !rebuilt.contains(backlog)) {
                state.restore(transaction, backlog, position, entry);
            }
        });
        for (int id : rebuilt.toArray()) {
            Entries entries = older.salvage.backlog(id).entries();
            entries.forEach(position -> {
                Entry entry = entries.get(position);
                state.restore(0, id, position, entry);
                if (older.uncertain.includes(id, entry) || entry.has(Entry.OUT)) {
                    into.uncertain.suspect(id, entry.message(), tables.sequence() + 1);
                }
            });
        }
    }

    /** The checkpoint is exact for the other backlogs, so only the rebuilt ones are in doubt. */
    private void restoreSetAside(SalvageReplay into) {
        Set<Long> restored = new LinkedHashSet<>();
        for (Snapshot.Section section : older.salvage.state.snapshot().sections()) {
            if (older.setAside.contains(section.transaction()) && rebuilt.contains(section.backlog())) {
                restored.add(section.transaction());
                section.forEach((position, entry) ->
                        into.salvage.state.restore(section.transaction(), section.backlog(), position, entry));
            }
        }
        older.salvage.state.releaseSnapshot();
        restored.forEach(into::setAside);
    }

    /** Whatever an open transaction has staged is still in the log. */
    private void restoreTransactions(SalvageReplay into) throws IOException {
        OpenTransactions open = into.salvage.state.transactions();
        for (long sequence : undecided.toArray()) {
            LogRecord record = log.record(sequence);
            boolean lacking = record.change() instanceof Change.Prepared prepared
                    ? open.branch(prepared.transaction()) == null
                    : open.stagedFor(sequence).isEmpty();
            if (lacking) {
                into.visit(record);
            }
        }
        into.salvage.moveTo(tables.sequence());
        tables.transactions().forEach(transaction -> openTransactions.remove(transaction.id()));
        for (long transaction : openTransactions) {
            // Its own frame is lost, and may have said that it was prepared.
            if (open.branch(transaction) == null) {
                into.setAside(transaction);
            }
        }
    }
}
