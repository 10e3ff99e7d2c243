package io.waybill.server.cli.store;

import static org.awaitility.Awaitility.await;

import io.waybill.core.engine.admin.HeldFilter;
import io.waybill.core.policy.TracePolicy;
import io.waybill.core.state.BrokerState;
import io.waybill.core.status.MessageLocation;
import io.waybill.store.LocalStore;
import io.waybill.store.disk.LocalDisk;
import io.waybill.trace.Trace;
import io.waybill.trace.api.SearchResult;
import io.waybill.trace.history.Clocks;
import io.waybill.trace.search.EngineView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** A trace whose clock stands at the day when the first release's folder was written, so that none of it ages out. */
final class FrozenTrace implements EngineView, AutoCloseable {

    final Trace trace;

    private final BrokerState state;
    private final ExecutorService recorder = Executors.newSingleThreadExecutor();

    FrozenTrace(Path folder, LocalStore store, BrokerState state) {
        this.state = state;
        TracePolicy policy = new TracePolicy(true, TimeUnit.DAYS.toMillis(7), 1L << 30, List.of("orderId"), null);
        trace = Trace.start(
                "first",
                policy,
                state,
                new Trace.Environment(
                        () -> LocalDisk.at(folder.resolve("trace")),
                        store,
                        this,
                        new Clocks(() -> FrozenFolderWriter.WRITTEN_AT_MS, () -> 0),
                        1 << 20,
                        recorder,
                        Runnable::run,
                        Runnable::run));
    }

    static SearchResult find(Path folder, String key) throws IOException {
        BrokerState state = new BrokerState(ByteBuffer::allocate);
        try (LocalStore store = TestFolders.open(folder, 1 << 20, state);
                FrozenTrace trace = new FrozenTrace(folder, store, state)) {
            return trace.find(key);
        }
    }

    /** Waits until the trace has caught up. */
    SearchResult find(String key) {
        return await().atMost(FolderBroker.PATIENCE)
                .pollInSameThread()
                .until(
                        () -> trace.find(null, key, 1).join(),
                        found -> found.gaps().stream()
                                .noneMatch(gap -> gap.cause().contains("not caught up")));
    }

    @Override
    public CompletableFuture<Long> lastSequence() {
        return CompletableFuture.completedFuture(state.sequence());
    }

    @Override
    public CompletableFuture<List<MessageLocation>> explain(long message) {
        return CompletableFuture.completedFuture(List.of());
    }

    @Override
    public CompletableFuture<Void> search(HeldFilter filter) {
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public void close() {
        trace.stop();
        CompletableFuture.runAsync(recorder::shutdown, recorder).join();
    }
}
