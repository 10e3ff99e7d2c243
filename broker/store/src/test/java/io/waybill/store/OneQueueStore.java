package io.waybill.store;

import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entries;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.LocalDisk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/** A store on real files that holds one queue of numbered messages, with all its work done on the caller's thread. */
final class OneQueueStore implements Closeable {

    static final int SEGMENT_BYTES = 8 << 10;
    static final String UNREADABLE = "unreadable";

    private static final int QUEUE = 1;
    private static final Destination ORDERS = Destination.queue("orders");
    private static final int PADDING_CHARS = 1000;
    private static final int TICKS_TO_SETTLE = 60;

    private final BrokerState state = new BrokerState(ByteBuffer::allocate);
    private final LocalStore store;
    private List<LogRecord> batch;

    OneQueueStore(Path folder) throws IOException {
        this(LocalDisk.at(folder));
    }

    OneQueueStore(Disk disk) throws IOException {
        StoreEnvironment environment = new StoreEnvironment(
                Runnable::run, Runnable::run, Runnable::run, Runnable::run, () -> 0, new SplittableRandom(1)::nextInt);
        store = LocalStore.open(disk, environment, SEGMENT_BYTES, state);
        write(new Change.BrokerStarted("broker"));
        if (state.backlogs().find(QUEUE) == null) {
            write(new Change.BacklogCreated(QUEUE, BacklogDefinition.queue(ORDERS)));
        }
    }

    /** What stands in the file at the start of this message's body. */
    static String label(long number) {
        return "<message " + number + ">";
    }

    static List<Path> segments(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".log"))
                    .sorted()
                    .toList();
        }
    }

    /** Each message is synced by itself. They are numbered from 0. */
    void send(int count) {
        for (int i = 0; i < count; i++) {
            store(state.backlogs().get(QUEUE).nextPosition(), 0);
        }
    }

    /** Short ones, which share one sync. */
    void sendTogether(int count) {
        batch = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            store(state.backlogs().get(QUEUE).nextPosition(), 0, 0);
        }
        flush();
    }

    private void flush() {
        store.log().append(batch, () -> {});
        batch = null;
    }

    /** Sends in a transaction that stays open, and returns its id. */
    long stage(int count) {
        long transaction = state.sequence() + 1;
        for (int i = 0; i < count; i++) {
            store(i, transaction);
        }
        return transaction;
    }

    void acknowledge(LongPredicate numbers) {
        batch = new ArrayList<>();
        entries().forEach(number -> {
            if (numbers.test(number)) {
                write(new Change.Settled(EntryRefs.of(QUEUE, number, entries().message(number))));
            }
        });
        flush();
    }

    void write(Change change) {
        LogRecord record = new LogRecord(state.sequence() + 1, 0, LogRecord.BROKER, Reason.REQUESTED, change);
        state.apply(record);
        if (batch == null) {
            store.log().append(List.of(record), () -> {});
        } else {
            batch.add(record);
        }
    }

    LocalStore files() {
        return store;
    }

    BrokerState state() {
        return state;
    }

    void checkpoint() {
        store.checkpoint(state.snapshot(), state::releaseSnapshot);
    }

    /** Lets time pass, with the checkpoints that the store asks for. */
    void idle() {
        for (int tick = 0; tick < TICKS_TO_SETTLE; tick++) {
            store.tick();
            if (store.wantsCheckpoint(state.totals().entries(), state.keptBytes())) {
                checkpoint();
            }
        }
    }

    /** The labels of the messages that the queue holds, read from the files. */
    List<String> labels() {
        List<String> labels = new ArrayList<>();
        entries().forEach(number -> {
            long sequence = entries().message(number);
            store.read(new long[] {sequence}, records -> {
                LogRecord record = records.get(sequence);
                labels.add(
                        record == null
                                ? UNREADABLE
                                : new String(
                                                ((Change.Stored) record.change())
                                                        .message()
                                                        .body()
                                                        .bytes(),
                                                StandardCharsets.US_ASCII)
                                        .strip());
            });
        });
        return labels;
    }

    @Override
    public void close() throws IOException {
        store.close();
    }

    private Entries entries() {
        return state.backlogs().get(QUEUE).entries();
    }

    /** Its body is written ahead of its record, and is larger than a segment. */
    void sendLarge() {
        store(state.backlogs().get(QUEUE).nextPosition(), 0, 3 * SEGMENT_BYTES);
    }

    private void store(long number, long transaction) {
        store(number, transaction, PADDING_CHARS);
    }

    private void store(long number, long transaction, int padding) {
        byte[] body = (label(number) + " ".repeat(padding)).getBytes(StandardCharsets.US_ASCII);
        Message message = new Message(
                new MessageId("producer", state.sequence()),
                ORDERS,
                true,
                4,
                0,
                0,
                null,
                0,
                null,
                null,
                null,
                null,
                Message.NO_BYTES,
                Message.NO_BYTES,
                new Body(Body.Kind.BYTES, false, body));
        if (padding > SEGMENT_BYTES) {
            store.writeAhead(message, () -> {});
        }
        write(new Change.Stored(message, true, message.size(), new int[] {QUEUE}, transaction));
    }
}
