package io.waybill.store.format;

import com.carrotsearch.hppc.LongLongHashMap;
import io.waybill.core.state.Branch;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entry;
import io.waybill.core.state.Ledger;
import io.waybill.core.state.Snapshot;
import io.waybill.core.state.Transfer;
import io.waybill.core.state.UnloadedEntries;
import io.waybill.store.disk.DiskFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Reads what {@link CheckpointWriter} wrote into a new state. */
public final class CheckpointReader {

    @FunctionalInterface
    public interface EntryVisitor {
        /** {@code transaction} is 0 unless the entry is staged. */
        void visit(long transaction, int backlog, long position, Entry entry);
    }

    private final Consumer<Snapshot.Tables> onTables;
    private final EntryVisitor onEntry;
    private final Consumer<IndexedBlock> onBlock;
    private final List<Snapshot.BacklogImage> backlogs = new ArrayList<>();
    private final List<Snapshot.DestinationImage> destinations = new ArrayList<>();
    private final List<String> stoppedFlows = new ArrayList<>();
    private final List<Snapshot.ProducerImage> producers = new ArrayList<>();
    private final List<Snapshot.TransactionImage> transactions = new ArrayList<>();
    private final List<Transfer> transfers = new ArrayList<>();

    /** Format 1 has these in each backlog's frame. */
    private final Map<Integer, LongLongHashMap> retryTimes = new HashMap<>();

    CheckpointReader(Consumer<Snapshot.Tables> onTables, EntryVisitor onEntry, Consumer<IndexedBlock> onBlock) {
        this.onTables = onTables;
        this.onEntry = onEntry;
        this.onBlock = onBlock;
    }

    /** Throws unless the file starts with one whole copy of a checkpoint, and returns its header. */
    public static FileHeader check(DiskFile file, String fileName) throws IOException {
        FileHeader header = FileHeader.read(file, FileHeader.Kind.CHECKPOINT, fileName);
        read(file, fileName, frame -> {});
        return header;
    }

    /** Returns the manifest. {@code index} gives the entries of a block that is not read yet. */
    public static long[] read(
            DiskFile file, String fileName, BrokerState into, Function<IndexedBlock, UnloadedEntries> index)
            throws IOException {
        CheckpointReader reader = new CheckpointReader(
                into::restore,
                into::restore,
                block -> into.restoreBlock(block.backlog(), block.firstPosition(), index.apply(block), block.bytes()));
        return read(file, fileName, frame -> reader.read(frame.type(), frame));
    }

    private static long[] read(DiskFile file, String fileName, Consumer<BinaryReader> visitor) throws IOException {
        FrameScanner frames = new FrameScanner(file, CheckpointWriter.SALT);
        try {
            for (BinaryReader frame = frames.next(); frame != null; frame = frames.next()) {
                if (frame.type() == CheckpointWriter.MANIFEST) {
                    return manifest(frame);
                }
                visitor.accept(frame);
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
            case CheckpointWriter.ENTRIES, CheckpointWriter.TIMED_ENTRIES -> readEntries(in, onEntry);
            case CheckpointWriter.INDEXED_BLOCK -> onBlock.accept(IndexedBlock.read(in));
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

    private Snapshot.BacklogImage backlog(BinaryReader in) {
        var backlog = new Snapshot.BacklogImage(
                in.integer(), ValueFormat.definition(in), counter(in.number()), in.number(), in.number(), ledger(in));
        long[] delayed = in.numbers();
        long[] times = in.numbers();
        BinaryReader.require(delayed.length == times.length, "retries and their times differ in number");
        if (delayed.length > 0) {
            retryTimes.put(backlog.id(), LongLongHashMap.from(delayed, times));
        }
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
    static long counter(long value) {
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

    void readEntries(BinaryReader in, EntryVisitor visitor) {
        EntryFormat.read(in, (transaction, backlog, position, entry) -> {
            LongLongHashMap times = transaction == 0 ? retryTimes.get(backlog) : null;
            visitor.visit(
                    transaction,
                    backlog,
                    position,
                    times == null ? entry : entry.with(entry.flags(), times.get(position)));
        });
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
