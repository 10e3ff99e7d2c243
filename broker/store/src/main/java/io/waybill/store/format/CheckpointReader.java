package io.waybill.store.format;

import io.waybill.core.state.Branch;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entry;
import io.waybill.core.state.Ledger;
import io.waybill.core.state.Snapshot;
import io.waybill.core.state.Transfer;
import io.waybill.store.disk.DiskFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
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
    private final List<String> stoppedFlows = new ArrayList<>();
    private final List<Snapshot.ProducerImage> producers = new ArrayList<>();
    private final List<Snapshot.TransactionImage> transactions = new ArrayList<>();
    private final List<Transfer> transfers = new ArrayList<>();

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
            for (BinaryReader frame = frames.next(); frame != null; frame = frames.next()) {
                int type = frame.type();
                if (type == CheckpointWriter.MANIFEST) {
                    return manifest(frame);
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

    void read(int type, BinaryReader in) {
        switch (type) {
            case CheckpointWriter.BACKLOG -> backlogs.add(backlog(in));
            case CheckpointWriter.DESTINATION ->
                addDestination(new Snapshot.DestinationImage(
                        ValueFormat.destination(in), in.flag(), in.flag(), in.number(), ledger(in)));
            case CheckpointWriter.PRODUCER -> producers.add(producer(in));
            case CheckpointWriter.TRANSACTION -> transactions.add(transaction(in));
            case CheckpointWriter.BROKER ->
                onTables.accept(new Snapshot.Tables(
                        lastSequence(in),
                        in.text(),
                        in.integer(),
                        backlogs,
                        destinations,
                        stoppedFlows,
                        producers,
                        transactions,
                        transfers));
            case CheckpointWriter.TRANSFER -> transfers.add(ValueFormat.transfer(in));
            case CheckpointWriter.ENTRIES -> readEntries(in);
            default -> throw new IllegalArgumentException("part " + type + " is unknown");
        }
    }

    /** Each segment's first sequence and the one after its last. The last segment has no end. */
    private static long[] manifest(BinaryReader in) {
        long[] manifest = in.numbers();
        BinaryReader.require(
                manifest.length > 0
                        && manifest[0] > 0
                        && isRisingPairs(manifest)
                        && manifest[manifest.length - 1] == Long.MAX_VALUE,
                "the list of segments makes no sense");
        return manifest;
    }

    /** A commit walks through its transaction's ids, of which there cannot be more than records. */
    private long lastSequence(BinaryReader in) {
        long sequence = counter(in.number());
        transactions.stream()
                .flatMap(open -> open.ids().stream())
                .map(Snapshot.ProducerImage::runs)
                .forEach(runs -> {
                    for (int i = 0; i < runs.length; i += 2) {
                        BinaryReader.require(
                                Long.compareUnsigned(runs[i + 1] - runs[i], sequence) < 0,
                                "a transaction has more messages than the log");
                    }
                });
        return sequence;
    }

    private static Snapshot.BacklogImage backlog(BinaryReader in) {
        var backlog = new Snapshot.BacklogImage(
                in.integer(),
                ValueFormat.definition(in),
                counter(in.number()),
                in.number(),
                in.number(),
                ledger(in),
                in.numbers(),
                in.numbers());
        BinaryReader.require(
                backlog.delayed().length == backlog.notBeforeMs().length, "retries and their times differ in number");
        return backlog;
    }

    private static Snapshot.ProducerImage producer(BinaryReader in) {
        var producer = new Snapshot.ProducerImage(in.text(), in.numbers());
        BinaryReader.require(isRisingPairs(producer.runs()), "a producer's runs make no sense");
        return producer;
    }

    private static boolean isRisingPairs(long[] bounds) {
        return bounds.length % 2 == 0 && IntStream.range(1, bounds.length).allMatch(i -> bounds[i - 1] <= bounds[i]);
    }

    /** A sequence or a position, which must not wrap round as it is counted on. */
    private static long counter(long value) {
        BinaryReader.require(value >= 0 && value <= Long.MAX_VALUE / 2, "a sequence or a position is out of range");
        return value;
    }

    private static Snapshot.TransactionImage transaction(BinaryReader in) {
        long id = in.number();
        List<Snapshot.ProducerImage> ids = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            ids.add(producer(in));
        }
        Branch branch = in.flag()
                ? new Branch(id, in.text(), in.optionalText(), in.number(), ValueFormat.settlements(in))
                : null;
        return new Snapshot.TransactionImage(id, ids, branch);
    }

    private void readEntries(BinaryReader in) {
        long transaction = in.number();
        int backlog = in.integer();
        long position = 0;
        Entry entry = null;
        while (in.hasMore()) {
            position = counter(position + in.number());
            entry = entry(in, entry);
            onEntry.visit(transaction, backlog, position, entry);
        }
    }

    private static Entry entry(BinaryReader in, @Nullable Entry base) {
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

    private static List<Ledger.Line> ledger(BinaryReader in) {
        List<Ledger.Line> lines = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            lines.add(new Ledger.Line(ValueFormat.reason(in), in.flag(), in.number()));
        }
        return lines;
    }

    private void addDestination(Snapshot.DestinationImage image) {
        String flow = StoppedFlowFormat.flowOf(image.destination());
        if (flow == null) {
            destinations.add(image);
        } else if (image.receivePaused()) {
            stoppedFlows.add(flow);
        }
    }
}
