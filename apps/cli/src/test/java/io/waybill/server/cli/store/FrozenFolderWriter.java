package io.waybill.server.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.core.engine.api.TaskOwner;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.PropertyMap;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.port.CommitLog;
import io.waybill.core.record.Arrival;
import io.waybill.core.record.Attempts;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.record.Settlement;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BrokerState;
import io.waybill.store.LocalStore;
import io.waybill.store.rescue.NewStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * Wrote the folders in {@code src/test/resources}, each through the real store and trace of its format. That of the first
 * release has no queues {@code deep}, {@code deeper} and {@code amqp}.
 *
 * <p><b>Those folders are never written again.</b> They stand for the folders that users have, so a test that fails on one
 * has found a release that cannot read them. For a new kind of record, write it here and add another folder.
 */
final class FrozenFolderWriter implements AutoCloseable {

    /** Long past, so that the tests show that the folder's age does not matter. */
    static final long WRITTEN_AT_MS = Instant.parse("2020-01-01T00:00:00Z").toEpochMilli();

    static final long FAR_OFF_MS = Instant.parse("2500-01-01T00:00:00Z").toEpochMilli();

    /** One data section, with the bytes of "AMQP". */
    static final byte[] AMQP_MESSAGE = HexFormat.of().parseHex("005375a004414d5150");

    private static final int SEGMENT_BYTES = 2 << 10;
    private static final int FILLERS = 12;
    private static final int FILLER_CHARS = 300;

    private final BrokerState state = new BrokerState(ByteBuffer::allocate);

    private final LocalStore store;
    private final FrozenTrace trace;
    private final CommitLog log;

    /** Starts every name that this life of the broker makes up. */
    private final String life;

    private long actor = LogRecord.BROKER;
    private int sent;

    private FrozenFolderWriter(Path folder, String life) throws IOException {
        this.life = life;
        store = TestFolders.open(folder, SEGMENT_BYTES, state);
        trace = new FrozenTrace(folder, store, state);
        log = trace.trace.watch(store.log(), TaskOwner.NONE);
        write(Reason.REQUESTED, new Change.BrokerStarted("ID:first-release"));
    }

    /** The first life ends up in a checkpoint and compacted segments, and the second stays in the log. With a second word it writes only tables. */
    public static void main(String[] words) throws IOException {
        Path folder = Path.of(words[0]);
        NewStore.requireVacant(folder);
        if (words.length > 1) {
            try (FrozenFolderWriter tables = new FrozenFolderWriter(folder, "tables")) {
                tables.tables();
            }
            return;
        }
        try (FrozenFolderWriter old = new FrozenFolderWriter(folder, "old")) {
            old.writeEveryKind();
            old.sendOverAmqp();
            old.fill("deep");
            old.fill("deeper");
            old.compact();
        }
        try (FrozenFolderWriter recent = new FrozenFolderWriter(folder, "new")) {
            recent.writeEveryKind();
        }
    }

    /** Checkpoints with small segments, since a store with large ones makes no index file for so few entries. */
    static void index(Path folder) throws IOException {
        BrokerState state = new BrokerState(ByteBuffer::allocate);
        try (LocalStore store = TestFolders.open(folder, SEGMENT_BYTES, state)) {
            store.keepFrom(1);
            store.checkpoint(state.snapshot(), state::releaseSnapshot);
        }
    }

    /** The Xid of the branch that a life leaves in doubt. */
    static String branch(String life) {
        return "1:" + HexFormat.of().formatHex(life.getBytes(UTF_8)) + ":01";
    }

    private void writeEveryKind() {
        actor = write(Reason.REQUESTED, new Change.ActorJoined(life + "-shop", "tcp://127.0.0.1:5000", "ann"));
        deliveries();
        deadLetters();
        transactions();
        topics();
        network();
        write(Reason.REQUESTED, new Change.ActorLeft());
    }

    private void deliveries() {
        int orders = queue("orders");
        EntryRefs consumed = send(orders, "consumed");
        write(Reason.REQUESTED, new Change.HorizonMoved(orders, 1));
        write(Reason.REQUESTED, new Change.Dispatched(consumed));
        write(Reason.ACKNOWLEDGED, new Change.Settled(consumed));
        EntryRefs parked = send(orders, "parked");
        write(Reason.REQUESTED, new Change.Dispatched(parked));
        write(
                Reason.REJECTED,
                new Change.AttemptEnded(parked, new Attempts(3, 1, 2), false, Change.AttemptEnded.PARKED));
        send(orders, "waiting");
        write(
                Reason.REQUESTED,
                new Change.Derived(state.sequence() + 2, consumed.messages()[0], "splitter", "orders.csv"));
        send(orders, "derived");
        write(
                Reason.DUPLICATE,
                new Change.Discarded(message(destination(orders), "").withoutBody(), orders));
        write(Reason.OPERATOR, new Change.Switched(destination(orders), true, false));
        List<Backlog> existing = state.backlogs().of(SystemQueues.SCHEDULE);
        int schedule = existing.isEmpty()
                ? create(BacklogDefinition.queue(SystemQueues.SCHEDULE))
                : existing.get(0).id();
        Message later = message(destination(orders), "scheduled");
        write(
                Reason.REQUESTED,
                new Change.Stored(later, true, later.size(), new int[] {schedule}, 0, null, FAR_OFF_MS, null));
    }

    private void deadLetters() {
        int work = queue("work");
        int failed = queue("failed");
        write(
                Reason.REJECTED,
                new Change.DeadLettered(send(work, "dead"), failed, destination(work), 2, "no such car", FAR_OFF_MS));
        EntryRefs redriven = send(work, "redriven");
        EntryRefs dead = next(failed, redriven.messages()[0]);
        write(Reason.RETRIES_EXHAUSTED, new Change.DeadLettered(redriven, failed, destination(work), 7, null));
        write(Reason.REDRIVEN, new Change.Redriven(dead, work, destination(work)));
    }

    private void transactions() {
        int books = queue("books");
        EntryRefs taken = send(books, "taken in a transaction");
        EntryRefs reserved = send(books, "reserved by a branch");
        write(Reason.REQUESTED, new Change.Dispatched(taken));
        write(Reason.REQUESTED, new Change.Acknowledged(taken));
        write(
                Reason.REQUESTED,
                new Change.Committed(stage(books, "committed"), List.of(new Settlement(Reason.ACKNOWLEDGED, taken))));
        write(Reason.ROLLED_BACK, new Change.RolledBack(stage(books, "rolled back")));
        write(Reason.REQUESTED, new Change.Dispatched(reserved));
        write(
                Reason.REQUESTED,
                new Change.Prepared(
                        stage(books, "prepared"),
                        branch(life),
                        "ann",
                        List.of(new Settlement(Reason.ACKNOWLEDGED, reserved))));
        stage(books, "never committed");
    }

    private void topics() {
        Destination prices = Destination.topic(life + ".prices");
        int history = create(BacklogDefinition.history(prices));
        send(history, "retained");
        int subscription = create(new BacklogDefinition(prices, life + "-shop", "cheap", "orderId > 0", true));
        write(Reason.REQUESTED, new Change.Replayed(history, subscription));
        send(subscription, "published");
        Destination gone = Destination.topic(life + ".gone");
        int unsubscribed = create(new BacklogDefinition(gone, life + "-shop", "gone", null, false));
        write(Reason.UNSUBSCRIBED, new Change.BacklogDeleted(unsubscribed));
        write(Reason.OPERATOR, new Change.TopicDeleted(gone));
    }

    private void tables() {
        Message row = message(SystemQueues.table("sample"), "row").toBuilder()
                .group("key")
                .build();
        int table = create(BacklogDefinition.queue(row.destination()));
        write(Reason.REQUESTED, new Change.Stored(row, true, row.size(), new int[] {table}, 0));

        Message last = message(Destination.topic("cars.7"), "retained");
        int retained = create(BacklogDefinition.queue(SystemQueues.RETAINED));
        EntryRefs entry = next(retained, state.sequence() + 1);
        write(Reason.REQUESTED, new Change.Stored(last, true, last.size(), new int[] {retained}, 0));
        int subscription = create(new BacklogDefinition(Destination.topic("cars.*"), "shop", "cars", null, false));
        write(Reason.REQUESTED, new Change.Copied(entry, subscription));

        int orders = queue("orders");
        create(BacklogDefinition.queue(SystemQueues.kept(destination(orders))));
        write(Reason.ACKNOWLEDGED, new Change.Settled(send(orders, "kept")));
        EntryRefs wrong = send(orders, "wrong");
        write(Reason.MENDED, new Change.Replaced(wrong, stage(orders, "mended")));
    }

    private void network() {
        int shared = queue("shared");
        // As a bridge spells it. The folders first-release and format-2 have the life and "-account".
        String account = "in/" + life + "/ID%3Asecond/second";
        EntryRefs lent = send(shared, "lent");
        write(Reason.REQUESTED, new Change.Dispatched(lent));
        write(Reason.FORWARDED, new Change.TransfersBegun(account, "second", lent));
        borrow(shared, "borrowed", new Arrival("second", 2, false, new MessageId("ID:second", 1), account, 41));
        EntryRefs recalled = borrow(shared, "recalled", new Arrival("second", 0, false, null, account, 42));
        write(
                Reason.REQUESTED,
                new Change.InboundEnded(account, new long[] {42}, List.of(new Settlement(Reason.FORWARDED, recalled))));
    }

    private void sendOverAmqp() {
        int queue = queue("amqp");
        Message message = message(destination(queue), "").toBuilder()
                .body(Body.encoded(Body.AMQP, AMQP_MESSAGE))
                .deliveryTimeMs(WRITTEN_AT_MS)
                .build();
        write(Reason.REQUESTED, new Change.Stored(message, true, message.size(), new int[] {queue}, 0));
    }

    /** Enough entries at rest for a block in an index file, with every kind of wait. */
    private void fill(String name) {
        int queue = queue(name);
        send(queue, "plain");
        for (long notBeforeMs : new long[] {FAR_OFF_MS, Change.AttemptEnded.QUARANTINED, Change.AttemptEnded.PARKED}) {
            write(
                    Reason.REJECTED,
                    new Change.AttemptEnded(send(queue, "held"), new Attempts(1, 1, 0), false, notBeforeMs));
        }
    }

    private void compact() {
        int filler = queue("filler");
        for (int i = 0; i < FILLERS; i++) {
            write(Reason.PURGED, new Change.Settled(send(filler, "x".repeat(FILLER_CHARS))));
            if (i == FILLERS / 2) {
                send(filler, "survivor");
            }
        }
        // The trace has had these records from memory. A sparse segment is rewritten at the second checkpoint.
        trace.find("anything");
        store.keepFrom(Long.MAX_VALUE);
        store.checkpoint(state.snapshot(), state::releaseSnapshot);
        store.checkpoint(state.snapshot(), state::releaseSnapshot);
    }

    private int queue(String name) {
        return create(BacklogDefinition.queue(Destination.queue(life + "." + name)));
    }

    private int create(BacklogDefinition definition) {
        int id = state.backlogs().lastId() + 1;
        write(Reason.REQUESTED, new Change.BacklogCreated(id, definition));
        return id;
    }

    private EntryRefs send(int backlog, String text) {
        return borrow(backlog, text, null);
    }

    private EntryRefs borrow(int backlog, String text, Arrival arrival) {
        EntryRefs entry = next(backlog, state.sequence() + 1);
        Message message = message(destination(backlog), text);
        write(
                Reason.REQUESTED,
                new Change.Stored(message, true, message.size(), new int[] {backlog}, 0, null, 0, arrival));
        return entry;
    }

    /** Returns the id of the transaction that it begins. */
    private long stage(int backlog, String text) {
        Message message = message(destination(backlog), text);
        return write(
                Reason.REQUESTED,
                new Change.Stored(message, true, message.size(), new int[] {backlog}, state.sequence() + 1));
    }

    private EntryRefs next(int backlog, long message) {
        return EntryRefs.of(backlog, state.backlogs().get(backlog).nextPosition(), message);
    }

    private Destination destination(int backlog) {
        return state.backlogs().get(backlog).definition().destination();
    }

    private Message message(Destination to, String text) {
        sent++;
        return new Message(
                new MessageId("ID:" + life + "-1:1:1:1", sent),
                to,
                true,
                7,
                WRITTEN_AT_MS,
                FAR_OFF_MS,
                "Citro\u00ebn " + sent,
                2,
                life + "-" + sent,
                Destination.queue("replies"),
                "car",
                "ann",
                PropertyMap.encode(Map.of("orderId", sent)),
                Message.NO_BYTES,
                new Body(Body.Kind.BYTES, false, text.getBytes(UTF_8)));
    }

    private long write(Reason reason, Change change) {
        LogRecord record = new LogRecord(state.sequence() + 1, WRITTEN_AT_MS + state.sequence(), actor, reason, change);
        state.apply(record);
        log.append(List.of(record), () -> {});
        return record.sequence();
    }

    @Override
    public void close() throws IOException {
        trace.find("anything");
        trace.close();
        store.close();
    }
}
