package io.waybill.trace;

import io.waybill.trace.api.DestinationFilter;
import io.waybill.trace.api.EventFeed;
import io.waybill.trace.api.MessageFinder;
import io.waybill.trace.api.SearchResult;
import io.waybill.trace.api.TraceUnavailableException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a broker without a trace answers. */
public final class DisabledTrace implements MessageFinder {

    @Override
    public List<String> keyKinds() {
        return List.of(BY_ID, BY_CORRELATION_ID, BY_GROUP);
    }

    @Override
    public CompletableFuture<SearchResult> find(@Nullable String by, String key, int limit) {
        return CompletableFuture.failedFuture(refusal());
    }

    @Override
    public CompletableFuture<SearchResult> list(DestinationFilter destinations, long fromMs, long toMs, int limit) {
        return CompletableFuture.failedFuture(refusal());
    }

    @Override
    public EventFeed follow(DestinationFilter destinations) {
        throw refusal();
    }

    private static TraceUnavailableException refusal() {
        return new TraceUnavailableException("The trace is switched off by trace.enabled in the configuration");
    }
}
