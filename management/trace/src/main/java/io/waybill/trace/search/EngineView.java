package io.waybill.trace.search;

import io.waybill.core.engine.admin.HeldFilter;
import io.waybill.core.status.MessageLocation;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What the trace asks the engine. Any thread may call. */
public interface EngineView {

    /** The sequence of the last record decided so far. The engine then commits it without delay. */
    CompletableFuture<Long> lastSequence();

    /** One for each backlog that holds the message of that record. */
    CompletableFuture<List<MessageLocation>> explain(long message);

    /** Shows the filter what it wants of all that the broker holds. */
    CompletableFuture<Void> search(HeldFilter filter);
}
