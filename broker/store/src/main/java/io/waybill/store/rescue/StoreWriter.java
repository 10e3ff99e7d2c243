package io.waybill.store.rescue;

import com.carrotsearch.hppc.LongArrayList;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entry;
import io.waybill.core.state.Snapshot;
import io.waybill.core.state.Transfer;
import io.waybill.core.state.TransferTable;
import io.waybill.store.FileNames;
import io.waybill.store.SequenceBitmap;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.BinaryWriter;
import io.waybill.store.format.CheckpointWriter;
import io.waybill.store.format.FileHeader;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Writes a salvaged state as a store that has just been compacted: its live records, a checkpoint, and an empty last
 * segment.
 */
final class StoreWriter {

    private static final int SEGMENT_BYTES = 4 << 20;

    private final SalvageReplay replay;
    private final BrokerState state;
    private final ReadableLog log;
    private final LostIds lostIds;
    private final Set<Integer> usedBacklogIds;
    private final SecureRandom salts = new SecureRandom();
    private final LongArrayList manifest = new LongArrayList();
    private final BinaryWriter out = new BinaryWriter();
    private long first;
    private int salt = salts.nextInt();

    StoreWriter(SalvageReplay replay, ReadableLog log, LostIds lostIds, Set<Integer> usedBacklogIds) {
        this.replay = replay;
        this.state = replay.salvage.state;
        this.log = log;
        this.lostIds = lostIds;
        this.usedBacklogIds = usedBacklogIds;
    }

    void write(NewStore target) throws IOException {
        Snapshot snapshot = state.snapshot();
        try (DiskFile file = target.create(FileNames.CHECKPOINT)) {
            SequenceBitmap live = new SequenceBitmap();
            CheckpointWriter checkpoint = new CheckpointWriter(file, FileHeader.FIRST_VERSION);
            checkpoint.writeWhole(new Snapshot(tables(snapshot.tables()), snapshot.sections()), (section, entry) -> {
                if (!log.hasMessage(entry.message())) {
                    return null;
                }
                Entry kept = entry(section, entry);
                live.add(kept.message());
                live.add(kept.note());
                return kept;
            });
            copy(live, target);
            checkpoint.finish(manifest.toArray());
            file.sync();
        } finally {
            state.releaseSnapshot();
        }
    }

    private void copy(SequenceBitmap live, NewStore target) throws IOException {
        long until = state.sequence() + 1;
        log.forEach(1, until, record -> {
            if (live.contains(record.sequence())) {
                if (out.size() >= SEGMENT_BYTES) {
                    endSegment(target, record.sequence(), record.sequence());
                }
                first = out.size() == 0 ? record.sequence() : first;
                out.frame(log.frame(record.sequence()), salt);
            }
        });
        if (out.size() > 0) {
            endSegment(target, until, until);
        }
        first = until;
        endSegment(target, Long.MAX_VALUE, 0);
    }

    private void endSegment(NewStore target, long until, long coversUntil) throws IOException {
        try (DiskFile file = target.create(FileNames.segment(first))) {
            new FileHeader(FileHeader.Kind.SEGMENT, salt, coversUntil).writeTo(file);
            out.writeTo(file, FileHeader.BYTES);
            file.sync();
        }
        manifest.add(first, until);
        out.cutTo(0);
        salt = salts.nextInt();
    }

    private Snapshot.Tables tables(Snapshot.Tables tables) throws IOException {
        List<Snapshot.TransactionImage> transactions = new ArrayList<>();
        for (Snapshot.TransactionImage it : tables.transactions()) {
            transactions.add(new Snapshot.TransactionImage(it.id(), lostIds.removeFrom(it.ids()), it.branch()));
        }
        return new Snapshot.Tables(
                tables.sequence(),
                tables.brokerId(),
                usedBacklogIds.stream().reduce(tables.lastBacklogId(), Math::max),
                tables.backlogs().stream().map(this::named).toList(),
                tables.destinations(),
                tables.stoppedFlows(),
                lostIds.removeFrom(tables.producers()),
                transactions,
                tables.transfers().stream().filter(this::holds).toList());
    }

    private Snapshot.BacklogImage named(Snapshot.BacklogImage it) {
        return new Snapshot.BacklogImage(
                it.id(), replay.salvage.definition(it.id()), it.nextPosition(), it.horizon(), it.arrived(), it.left());
    }

    /** A transfer whose end is lost can be left over, for an entry that has another by now or is gone. */
    private boolean holds(Transfer transfer) {
        Backlog backlog = state.backlogs().find(transfer.backlog());
        TransferTable transfers = transfer.kind() == Transfer.Kind.OUTBOUND ? state.outbound() : state.inbound();
        return !transfer.hasEntry()
                || (backlog != null
                        && backlog.entries().contains(transfer.position())
                        && transfer.equals(transfers.at(transfer.backlog(), transfer.position())));
    }

    /** One that may repeat is marked as redelivered. One whose note is lost becomes a plain message. */
    private Entry entry(Snapshot.Section section, Entry it) {
        boolean noteLost = it.note() != 0 && !log.has(it.note());
        boolean mayRepeat = section.transaction() == 0 && replay.uncertain.includes(section.backlog(), it);
        return new Entry(
                it.message(),
                noteLost ? 0 : it.note(),
                it.groupKey(),
                it.storedAtMs(),
                it.expiresAtMs(),
                it.size(),
                it.priority(),
                it.correlationKey(),
                noteLost ? it.flags() & ~Entry.DEAD_LETTER : it.flags(),
                mayRepeat ? it.attempts().deliveredAtLeast(1) : it.attempts(),
                it.notBeforeMs());
    }
}
