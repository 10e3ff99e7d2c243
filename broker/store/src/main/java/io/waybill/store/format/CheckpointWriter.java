package io.waybill.store.format;

import io.waybill.core.state.Branch;
import io.waybill.core.state.Entry;
import io.waybill.core.state.FrozenBlock;
import io.waybill.core.state.Ledger;
import io.waybill.core.state.Snapshot;
import io.waybill.core.state.Transfer;
import io.waybill.store.disk.DiskFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes a checkpoint: the tables, then the entries, then the segments that it needs. */
public final class CheckpointWriter {

    static final int BACKLOG = 1;
    static final int PRODUCER = 2;
    static final int TRANSACTION = 3;
    /** Ends the tables. */
    static final int BROKER = 4;

    static final int ENTRIES = 5;
    /** Ends the file. */
    static final int MANIFEST = 6;

    static final int DESTINATION = 7;
    static final int TRANSFER = 8;

    // Since format 2.
    static final int TIMED_ENTRIES = 9;
    static final int INDEXED_BLOCK = 10;

    /** A checkpoint is a new file and holds no bodies, so it needs no salt. */
    static final int SALT = 0;

    private final DiskFile file;
    private final BinaryWriter out = new BinaryWriter();
    private long position = FileHeader.BYTES;
    private final int version;
    private @Nullable EntryFormat entries;

    public CheckpointWriter(DiskFile file, int version) throws IOException {
        this.version = version;
        this.file = file;
        new FileHeader(FileHeader.Kind.CHECKPOINT, version, SALT, 0).writeTo(file);
    }

    /** Says what becomes of each entry. It may be asked twice. */
    @FunctionalInterface
    public interface EntryFilter {
        /** Null leaves it out. */
        @Nullable
        Entry apply(Snapshot.Section section, Entry entry);
    }

    /** Keeps blocks in index files. */
    @FunctionalInterface
    public interface Index {
        /** Null if the checkpoint is to have its entries itself. */
        @Nullable
        IndexedBlock place(int backlog, FrozenBlock block) throws IOException;
    }

    /** For format 1, which has every entry in the checkpoint, and the times of retries before them. */
    public void writeWhole(Snapshot snapshot, EntryFilter filter) throws IOException {
        Map<Integer, Map<Long, Long>> retryTimes = new HashMap<>();
        for (Snapshot.Section section : snapshot.sections()) {
            section.forEach((at, entry) -> {
                if (entry.notBeforeMs() != 0 && filter.apply(section, entry) != null) {
                    retryTimes
                            .computeIfAbsent(section.backlog(), unused -> new LinkedHashMap<>())
                            .put(at, entry.notBeforeMs());
                }
            });
        }
        try {
            writeTables(snapshot.tables(), retryTimes);
            for (Snapshot.Section section : snapshot.sections()) {
                section.forEach((at, entry) -> writeEntry(section, at, filter.apply(section, entry)));
                endEntries();
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    public void write(Snapshot snapshot, Index index) throws IOException {
        try {
            writeTables(snapshot.tables(), Map.of());
            for (Snapshot.Section section : snapshot.sections()) {
                for (FrozenBlock block : section.blocks()) {
                    IndexedBlock indexed = section.transaction() == 0 ? index.place(section.backlog(), block) : null;
                    if (indexed == null) {
                        block.forEach((at, entry) -> writeEntry(section, at, entry));
                    } else {
                        endEntries();
                        int frame = out.beginFrame(INDEXED_BLOCK);
                        indexed.write(out);
                        end(frame);
                    }
                }
                endEntries();
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private void writeTables(Snapshot.Tables tables, Map<Integer, Map<Long, Long>> retryTimes) {
        tables.backlogs().forEach(backlog -> writeBacklog(backlog, retryTimes.getOrDefault(backlog.id(), Map.of())));
        tables.destinations().forEach(this::writeDestination);
        for (String flow : tables.stoppedFlows()) {
            writeDestination(new Snapshot.DestinationImage(StoppedFlowFormat.nameOf(flow), false, true, 0, List.of()));
        }
        tables.producers().forEach(this::writeProducer);
        tables.transactions().forEach(this::writeTransaction);
        tables.transfers().forEach(this::writeTransfer);
        writeBroker(tables);
    }

    /**
     * Ends the file, and returns the size of one copy.
     *
     * @param manifest for each segment, its first sequence and the one after its last
     */
    public long finish(long[] manifest) throws IOException {
        int frame = out.beginFrame(MANIFEST);
        out.numbers(manifest);
        out.endFrame(frame, SALT);
        flush();
        if (version > FileHeader.FIRST_VERSION) {
            MirroredFile.mirror(file, position);
        }
        return position;
    }

    private void writeBacklog(Snapshot.BacklogImage backlog, Map<Long, Long> retryTimes) {
        int frame = out.beginFrame(BACKLOG);
        out.number(backlog.id());
        ValueFormat.write(out, backlog.definition());
        out.number(backlog.nextPosition());
        out.number(backlog.horizon());
        writeLedger(backlog.arrived(), backlog.left());
        out.numbers(retryTimes.keySet().stream().mapToLong(Long::longValue).toArray());
        out.numbers(retryTimes.values().stream().mapToLong(Long::longValue).toArray());
        end(frame);
    }

    private void writeDestination(Snapshot.DestinationImage destination) {
        int frame = out.beginFrame(DESTINATION);
        ValueFormat.write(out, destination.destination());
        out.flag(destination.sendPaused());
        out.flag(destination.receivePaused());
        writeLedger(destination.arrived(), destination.left());
        end(frame);
    }

    private void writeLedger(long arrived, List<Ledger.Line> left) {
        out.number(arrived);
        out.number(left.size());
        for (Ledger.Line line : left) {
            ValueFormat.write(out, line.reason());
            out.flag(line.deadLettered());
            out.number(line.count());
        }
    }

    private void writeProducer(Snapshot.ProducerImage producer) {
        int frame = out.beginFrame(PRODUCER);
        out.text(producer.producer());
        out.numbers(producer.runs());
        end(frame);
    }

    private void writeTransaction(Snapshot.TransactionImage transaction) {
        int frame = out.beginFrame(TRANSACTION);
        out.number(transaction.id());
        out.number(transaction.ids().size());
        for (Snapshot.ProducerImage producer : transaction.ids()) {
            out.text(producer.producer());
            out.numbers(producer.runs());
        }
        Branch branch = transaction.branch();
        out.flag(branch != null);
        if (branch != null) {
            out.text(branch.name());
            out.text(branch.user());

            out.number(branch.preparedAtMs());
            ValueFormat.write(out, branch.settlements());
        }
        end(frame);
    }

    private void writeTransfer(Transfer transfer) {
        int frame = out.beginFrame(TRANSFER);
        ValueFormat.write(out, transfer);
        end(frame);
    }

    private void writeBroker(Snapshot.Tables tables) {
        int frame = out.beginFrame(BROKER);
        out.number(tables.sequence());
        out.text(tables.brokerId());
        out.number(tables.lastBacklogId());
        end(frame);
    }

    private void writeEntry(Snapshot.Section section, long entryPosition, @Nullable Entry entry) {
        if (entry == null) {
            return;
        }
        if (entries == null) {
            entries =
                    new EntryFormat(out, section.transaction(), section.backlog(), version > FileHeader.FIRST_VERSION);
        }
        entries.write(entryPosition, entry);
        if (out.size() >= EntryFormat.WRITE_BYTES) {
            endEntries();
        }
    }

    private void endEntries() {
        if (entries != null) {
            entries.end(SALT);
            entries = null;
            flushIfFull();
        }
    }

    private void end(int frame) {
        out.endFrame(frame, SALT);
        flushIfFull();
    }

    private void flushIfFull() {
        if (out.size() >= EntryFormat.WRITE_BYTES) {
            try {
                flush();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private void flush() throws IOException {
        out.writeTo(file, position);
        position += out.size();
        out.cutTo(0);
    }
}
