package io.waybill.trace.api;

import java.util.List;

/**
 * Live events for one follower. It holds a bounded number; those that do not fit become one event named {@code gap}.
 */
public interface EventFeed extends AutoCloseable {

    /** Takes what has come since the last call, which may be nothing. It never blocks, so call it on a timer. */
    List<TraceEvent> poll();

    @Override
    void close();
}
