package io.waybill.trace;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a broker without a trace answers. */
public final class SwitchedOff implements Finder {

    @Override
    public List<String> keyKinds() {
        return List.of(BY_ID, BY_CORRELATION_ID, BY_GROUP);
    }

    @Override
    public CompletableFuture<Findings> find(@Nullable String by, String key, int limit) {
        return CompletableFuture.failedFuture(refusal());
    }

    @Override
    public CompletableFuture<Findings> list(DestinationFilter destinations, long fromMs, long toMs, int limit) {
        return CompletableFuture.failedFuture(refusal());
    }

    @Override
    public Feed follow(DestinationFilter destinations) {
        throw refusal();
    }

    private static TraceUnavailableException refusal() {
        return new TraceUnavailableException("The trace is switched off by trace.enabled in the configuration");
    }
}
