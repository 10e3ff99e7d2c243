package io.waybill.server.broker;

import io.waybill.trace.DestinationFilter;
import io.waybill.trace.Feed;
import io.waybill.trace.Finder;
import io.waybill.trace.Findings;
import io.waybill.trace.TraceUnavailableException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Answers every search of a broker that keeps no trace by saying so. */
final class NoTrace implements Finder {

    @Override
    public List<String> keyKinds() {
        return List.of();
    }

    @Override
    public CompletableFuture<Findings> find(@Nullable String by, String key, int limit) {
        return CompletableFuture.failedFuture(unavailable());
    }

    @Override
    public CompletableFuture<Findings> list(DestinationFilter destinations, long fromMs, long toMs, int limit) {
        return CompletableFuture.failedFuture(unavailable());
    }

    @Override
    public Feed follow(DestinationFilter destinations) {
        throw unavailable();
    }

    private static TraceUnavailableException unavailable() {
        return new TraceUnavailableException("This broker keeps no trace");
    }
}
