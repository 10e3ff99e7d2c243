package io.waybill.store.format;

import io.waybill.core.state.Branch;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entry;
import io.waybill.core.state.Ledger;
import io.waybill.core.state.Snapshot;
import io.waybill.core.state.Tie;
import io.waybill.store.disk.DiskFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads what {@link CheckpointWriter} wrote into a new state. */
public final class CheckpointReader {

    @FunctionalInterface
    public interface EntryVisitor {
        /** {@code transaction} is 0 unless the entry is staged. */
        void visit(long transaction, int backlog, long position, Entry entry);
    }

    private final Consumer<Snapshot.Tables> onTables;
    private final EntryVisitor onEntry;
    private final List<Snapshot.BacklogImage> backlogs = new ArrayList<>();
    private final List<Snapshot.DestinationImage> destinations = new ArrayList<>();
    private final List<Snapshot.ProducerImage> producers = new ArrayList<>();
    private final List<Snapshot.TransactionImage> transactions = new ArrayList<>();
    private final List<Tie> ties = new ArrayList<>();

    CheckpointReader(Consumer<Snapshot.Tables> onTables, EntryVisitor onEntry) {
        this.onTables = onTables;
        this.onEntry = onEntry;
    }

    /** Returns the manifest. */
    public static long[] read(DiskFile file, String fileName, BrokerState into) throws IOException {
        FileHeader header = FileHeader.read(file, FileHeader.Kind.CHECKPOINT, fileName);
        FrameScanner frames = new FrameScanner(file, header.salt());
        CheckpointReader reader = new CheckpointReader(into::restore, into::restore);
        try {
            for (Source frame = frames.next(); frame != null; frame = frames.next()) {
                int type = frame.type();
                if (type == CheckpointWriter.MANIFEST) {
                    return frame.numbers();
                }
                reader.read(type, frame);
            }
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new DamagedStoreException(fileName, frames.offset(), String.valueOf(e.getMessage()));
        }
        throw new DamagedStoreException(fileName, frames.offset(), "a part is missing or fails its checksum");
    }

    List<Snapshot.BacklogImage> backlogs() {
        return backlogs;
    }

    void read(int type, Source in) {
        switch (type) {
            case CheckpointWriter.BACKLOG ->
                backlogs.add(new Snapshot.BacklogImage(
                        in.integer(),
                        ValueFormat.definition(in),
                        in.number(),
                        in.number(),
                        in.number(),
                        ledger(in),
                        in.numbers(),
                        in.numbers()));
            case CheckpointWriter.DESTINATION ->
                destinations.add(new Snapshot.DestinationImage(
                        ValueFormat.destination(in), in.flag(), in.flag(), in.number(), ledger(in)));
            case CheckpointWriter.PRODUCER -> producers.add(new Snapshot.ProducerImage(in.text(), in.numbers()));
            case CheckpointWriter.TRANSACTION -> transactions.add(transaction(in));
            case CheckpointWriter.BROKER ->
                onTables.accept(new Snapshot.Tables(
                        in.number(), in.text(), in.integer(), backlogs, destinations, producers, transactions, ties));
            case CheckpointWriter.TIE -> ties.add(ValueFormat.tie(in));
            case CheckpointWriter.ENTRIES -> readEntries(in);
            default -> throw new IllegalArgumentException("part " + type + " is unknown");
        }
    }

    private static Snapshot.TransactionImage transaction(Source in) {
        long id = in.number();
        List<Snapshot.ProducerImage> ids = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            ids.add(new Snapshot.ProducerImage(in.text(), in.numbers()));
        }
        Branch branch = in.flag()
                ? new Branch(id, in.text(), in.optionalText(), in.number(), ValueFormat.settlements(in))
                : null;
        return new Snapshot.TransactionImage(id, ids, branch);
    }

    private void readEntries(Source in) {
        long transaction = in.number();
        int backlog = in.integer();
        long position = 0;
        Entry entry = null;
        while (in.hasMore()) {
            position += in.number();
            entry = entry(in, entry);
            onEntry.visit(transaction, backlog, position, entry);
        }
    }

    private static Entry entry(Source in, @Nullable Entry base) {
        return new Entry(
                (base == null ? 0 : base.message()) + in.signed(),
                in.number(),
                in.fixed(),
                (base == null ? 0 : base.storedAtMs()) + in.signed(),
                in.number(),
                in.integer(),
                in.integer(),
                (int) in.signed(),
                in.integer(),
                ValueFormat.attempts(in));
    }

    private static List<Ledger.Line> ledger(Source in) {
        List<Ledger.Line> lines = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            lines.add(new Ledger.Line(ValueFormat.reason(in), in.flag(), in.number()));
        }
        return lines;
    }
}
