package io.waybill.trace;

import io.waybill.core.engine.admin.HeldFilter;
import io.waybill.core.engine.api.TaskOwner;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.PropertyMap;
import io.waybill.core.policy.TracePolicy;
import io.waybill.core.port.CommitLog;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BrokerState;
import io.waybill.core.status.MessageLocation;
import io.waybill.store.LocalStore;
import io.waybill.store.StoreEnvironment;
import io.waybill.store.TailableLog;
import io.waybill.store.disk.LocalDisk;
import io.waybill.trace.api.MessageFinder;
import io.waybill.trace.api.SearchResult;
import io.waybill.trace.history.Clocks;
import io.waybill.trace.search.EngineView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;

/** A real store and trace on real files. The test takes the engine's part, and writes the records itself. */
final class TraceFixture implements EngineView, AutoCloseable {

    static final TracePolicy POLICY =
            new TracePolicy(true, TimeUnit.DAYS.toMillis(7), 1L << 30, List.of("orderId"), null);
    static final Destination ORDERS = Destination.queue("orders");
    static final String BODY = "a body that the trace must not keep ".repeat(4);
    static final long START_MS = 1_700_000_000_000L;

    private static final long SEGMENT_BYTES = 256 << 10;

    final AtomicLong clock = new AtomicLong(START_MS);
    /** How far the time of day is ahead of {@link #clock}, which is the time that really passes. */
    final AtomicLong clockError = new AtomicLong();

    /** The engine's search among what it holds, which finds nothing here, ends when this does. */
    CompletableFuture<Void> heldSearch = CompletableFuture.completedFuture(null);

    final List<HeldFilter> heldSearches = new ArrayList<>();
    /** The trace gets an I/O error when it reads the log from these records. */
    volatile LongPredicate unreadable = sequence -> false;

    /** The trace is not shown what is committed meanwhile, and has to read it from the store. */
    boolean bypassesTrace;

    final FailingDisk disk;
    final Trace trace;

    private final BrokerState state = new BrokerState(ByteBuffer::allocate);
    private final LocalStore store;
    private final CommitLog log;
    private final ExecutorService recorder = Executors.newSingleThreadExecutor();
    private List<LogRecord> batch = new ArrayList<>();

    TraceFixture(Path data) throws IOException {
        this(data, POLICY, 1 << 20);
    }

    TraceFixture(Path data, TracePolicy policy, long queueBytes) throws IOException {
        StoreEnvironment inline = new StoreEnvironment(
                Runnable::run, Runnable::run, Runnable::run, Runnable::run, () -> 0, new Random(1)::nextInt);
        store = LocalStore.open(LocalDisk.at(data), inline, SEGMENT_BYTES, state);
        disk = new FailingDisk(data.resolve("trace"));
        trace = Trace.start(
                "b1",
                policy,
                state,
                new Trace.Environment(
                        () -> disk,
                        tailed(),
                        this,
                        new Clocks(this::wallMs, clock::get),
                        queueBytes,
                        recorder,
                        Runnable::run,
                        Runnable::run));
        log = trace.watch(store.log(), TaskOwner.NONE);
        write(LogRecord.BROKER, Reason.REQUESTED, new Change.BrokerStarted("id"));
    }

    private TailableLog tailed() {
        return new TailableLog() {
            @Override
            public void keepFrom(long sequence) {
                store.keepFrom(sequence);
            }

            @Override
            public List<LogRecord> readOn(long sequence) throws IOException {
                if (unreadable.test(sequence)) {
                    throw new IOException("Input/output error");
                }
                return store.readOn(sequence).stream()
                        .takeWhile(record -> !unreadable.test(record.sequence()))
                        .toList();
            }

            @Override
            public long wantedFreeBytes() {
                return store.wantedFreeBytes();
            }
        };
    }

    /** Its correlation id is {@code c-N}, its group {@code g-(N % 10)} and its orderId {@code N}. */
    static Message message(Destination to, long number, boolean persistent) {
        byte[] properties = PropertyMap.encode(Map.of("orderId", number, "secret", "not searchable"));
        Body body = new Body(Body.Kind.BYTES, false, BODY.getBytes(StandardCharsets.UTF_8));
        return new Message(
                new MessageId("ID:p", number),
                to,
                persistent,
                4,
                0,
                0,
                "g-" + number % 10,
                0,
                "c-" + number,
                null,
                null,
                null,
                properties,
                Message.NO_BYTES,
                body);
    }

    long write(long actor, Reason reason, Change change) {
        LogRecord record = new LogRecord(state.sequence() + 1, wallMs(), actor, reason, change);
        state.apply(record);
        batch.add(record);
        return record.sequence();
    }

    private long wallMs() {
        return clock.get() + clockError.get();
    }

    void commit() {
        List<LogRecord> records = batch;
        batch = new ArrayList<>();
        (bypassesTrace ? store.log() : log).append(records, () -> {});
    }

    /** Lets the store forget all that it may. */
    void checkpoint() {
        commit();
        store.checkpoint(state.snapshot(), state::releaseSnapshot);
    }

    long connect(String clientId) {
        return write(
                LogRecord.BROKER, Reason.REQUESTED, new Change.ActorJoined(clientId, clientId + ".example:5", null));
    }

    long consumer(String clientId) {
        return write(connect(clientId), Reason.REQUESTED, new Change.ActorJoined("k1", "", null));
    }

    int create(BacklogDefinition definition) {
        int id = state.backlogs().lastId() + 1;
        write(LogRecord.BROKER, Reason.REQUESTED, new Change.BacklogCreated(id, definition));
        return id;
    }

    int queue(Destination queue) {
        List<Backlog> existing = state.backlogs().of(queue);
        return existing.isEmpty()
                ? create(BacklogDefinition.queue(queue))
                : existing.get(0).id();
    }

    long nextSequence() {
        return state.sequence() + 1;
    }

    long store(long actor, Message message, long transaction, int... backlogs) {
        return write(
                actor,
                Reason.REQUESTED,
                new Change.Stored(message, message.persistent(), message.size(), backlogs, transaction));
    }

    long send(long actor, long number) {
        return store(actor, message(ORDERS, number, true), 0, queue(ORDERS));
    }

    EntryRefs entry(int backlog, long message) {
        List<Long> positions = new ArrayList<>();
        state.backlogs().get(backlog).entries().find(message, positions::add);
        return EntryRefs.of(backlog, positions.get(0), message);
    }

    void consume(long consumer, int backlog, long message) {
        write(consumer, Reason.REQUESTED, new Change.Dispatched(entry(backlog, message)));
        write(consumer, Reason.ACKNOWLEDGED, new Change.Settled(entry(backlog, message)));
    }

    /** Sends and consumes the messages with these numbers, the last one excluded. */
    void pass(long producer, long consumer, long from, long until) {
        for (long number = from; number < until; number++) {
            consume(consumer, queue(ORDERS), send(producer, number));
            if (number % 500 == 0) {
                commit();
            }
        }
        commit();
    }

    /** Repeats the search for as long as it says that the trace is behind, as it can on a busy machine. */
    SearchResult find(String by, String key, int limit) {
        SearchResult findings;
        do {
            findings = trace.find(by, key, limit).join();
        } while (findings.gaps().stream().anyMatch(gap -> gap.cause().contains("not caught up")));
        return findings;
    }

    SearchResult find(long number) {
        return find(MessageFinder.BY_ID, "ID:p:" + number, 10);
    }

    @Override
    public CompletableFuture<Long> lastSequence() {
        commit();
        return CompletableFuture.completedFuture(state.sequence());
    }

    @Override
    public CompletableFuture<List<MessageLocation>> explain(long message) {
        List<MessageLocation> held = new ArrayList<>();
        for (Backlog backlog : state.backlogs().all()) {
            BacklogDefinition it = backlog.definition();
            MessageLocation there = new MessageLocation(
                    backlog.id(), it.destination(), it.clientId(), it.name(), "waiting", "no-consumer", "Waits.");
            backlog.entries().find(message, position -> held.add(there));
        }
        return CompletableFuture.completedFuture(held);
    }

    @Override
    public CompletableFuture<Void> search(HeldFilter filter) {
        heldSearches.add(filter);
        return heldSearch;
    }

    /** Ends it as kill -9 would: what the trace has not written by now, it never writes. */
    void kill() throws IOException {
        commit();
        disk.failing = true;
        close();
    }

    @Override
    public void close() throws IOException {
        commit();
        trace.stop();
        CompletableFuture.runAsync(recorder::shutdown, recorder).join();
        store.close();
    }
}
