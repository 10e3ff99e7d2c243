package io.waybill.trace.search;

import io.waybill.core.status.Whereabouts;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What the trace asks the engine. Any thread may call. */
public interface Present {

    /** The sequence of the last record decided so far. The engine then commits it without delay. */
    CompletableFuture<Long> lastSequence();

    /** One for each backlog that holds the message of that record. */
    CompletableFuture<List<Whereabouts>> explain(long message);
}
