package io.waybill.trace.search;

import io.waybill.trace.api.TraceUnavailableException;
import io.waybill.trace.history.RecordRanges;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * The searches that the engine is making among the messages that it holds. One can outlast the answer that began it,
 * and the same question then takes it up again.
 */
public final class HeldScans {

    private static final int MAX_RUNNING = 64;

    /** How long a result waits for its question to come again. */
    private static final long KEEP_MINUTES = 10;

    record Scan(SearchQuery.ByKey query, HeldMatches matches, CompletableFuture<Void> done) {}

    private final EngineView engine;
    private final Map<SearchQuery.ByKey, Scan> byQuery = new HashMap<>();
    private int running;

    public HeldScans(EngineView engine) {
        this.engine = engine;
    }

    synchronized Scan startOrJoin(SearchQuery.ByKey query, RecordRanges uncovered) {
        Scan earlier = byQuery.get(query);
        if (earlier != null
                && (!earlier.done().isDone() || earlier.matches().uncovered.includes(uncovered))) {
            return earlier;
        }
        if (running == MAX_RUNNING) {
            throw new TraceUnavailableException("Too many searches are waiting; try again");
        }
        running++;
        HeldMatches matches = new HeldMatches(query, uncovered);
        Scan scan = new Scan(query, matches, engine.search(matches).whenComplete((done, failure) -> ended()));
        byQuery.put(query, scan);
        return scan;
    }

    /** An answer has been made from it. Unless that was its whole result, the result is kept for a while. */
    void used(Scan scan, boolean whole) {
        if (whole) {
            forget(scan);
        } else {
            var unused = scan.done()
                    .thenRunAsync(
                            () -> forget(scan), CompletableFuture.delayedExecutor(KEEP_MINUTES, TimeUnit.MINUTES));
        }
    }

    private synchronized void forget(Scan scan) {
        byQuery.remove(scan.query(), scan);
    }

    private synchronized void ended() {
        running--;
    }
}
