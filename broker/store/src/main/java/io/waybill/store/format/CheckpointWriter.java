package io.waybill.store.format;

import io.waybill.core.state.Branch;
import io.waybill.core.state.Entry;
import io.waybill.core.state.Ledger;
import io.waybill.core.state.Snapshot;
import io.waybill.core.state.Transfer;
import io.waybill.store.disk.DiskFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Consumer;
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

    /** A checkpoint is a new file and holds no bodies, so it needs no salt. */
    static final int SALT = 0;

    private static final int WRITE_BYTES = 256 << 10;

    private final DiskFile file;
    private final BinaryWriter out = new BinaryWriter();
    private long position = FileHeader.BYTES;
    private int entriesFrame = -1;
    private long previousPosition;
    private @Nullable Entry previous;

    public CheckpointWriter(DiskFile file) throws IOException {
        this.file = file;
        new FileHeader(FileHeader.Kind.CHECKPOINT, SALT, 0).writeTo(file);
    }

    /** Shows {@code seen} every entry, staged ones too. */
    public void write(Snapshot snapshot, Consumer<Entry> seen) throws IOException {
        Snapshot.Tables tables = snapshot.tables();
        try {
            tables.backlogs().forEach(this::writeBacklog);
            tables.destinations().forEach(this::writeDestination);
            for (String flow : tables.stoppedFlows()) {
                writeDestination(
                        new Snapshot.DestinationImage(StoppedFlowFormat.nameOf(flow), false, true, 0, List.of()));
            }
            tables.producers().forEach(this::writeProducer);
            tables.transactions().forEach(this::writeTransaction);
            tables.transfers().forEach(this::writeTransfer);
            writeBroker(tables);
            for (Snapshot.Section section : snapshot.sections()) {
                section.entries().forEach((at, entry) -> {
                    writeEntry(section, at, entry);
                    seen.accept(entry);
                });
                endEntries();
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /**
     * Ends the file, and returns its size.
     *
     * @param manifest for each segment, its first sequence and the one after its last
     */
    public long finish(long[] manifest) throws IOException {
        int frame = out.beginFrame(MANIFEST);
        out.numbers(manifest);
        out.endFrame(frame, SALT);
        flush();
        return position;
    }

    private void writeBacklog(Snapshot.BacklogImage backlog) {
        int frame = out.beginFrame(BACKLOG);
        out.number(backlog.id());
        ValueFormat.write(out, backlog.definition());
        out.number(backlog.nextPosition());
        out.number(backlog.horizon());
        writeLedger(backlog.arrived(), backlog.left());
        out.numbers(backlog.delayed());
        out.numbers(backlog.notBeforeMs());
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

    private void writeEntry(Snapshot.Section section, long entryPosition, Entry entry) {
        if (entriesFrame < 0) {
            entriesFrame = out.beginFrame(ENTRIES);
            out.number(section.transaction());
            out.number(section.backlog());
            previousPosition = 0;
            previous = null;
        }
        out.number(entryPosition - previousPosition);
        writeFields(entry, previous);
        previousPosition = entryPosition;
        previous = entry;
        if (out.size() >= WRITE_BYTES) {
            endEntries();
        }
    }

    private void endEntries() {
        if (entriesFrame >= 0) {
            end(entriesFrame);
            entriesFrame = -1;
        }
    }

    private void writeFields(Entry entry, @Nullable Entry base) {
        out.signed(entry.message() - (base == null ? 0 : base.message()));
        out.number(entry.note());
        out.fixed(entry.groupKey());
        out.signed(entry.storedAtMs() - (base == null ? 0 : base.storedAtMs()));
        out.number(entry.expiresAtMs());
        out.number(entry.size());
        out.number(entry.priority());
        out.signed(entry.correlationKey());
        out.number(entry.flags());
        ValueFormat.write(out, entry.attempts());
    }

    private void end(int frame) {
        out.endFrame(frame, SALT);
        if (out.size() >= WRITE_BYTES) {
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
