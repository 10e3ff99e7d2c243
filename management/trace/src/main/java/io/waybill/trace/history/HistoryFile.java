package io.waybill.trace.history;

import io.waybill.trace.api.SearchResult;
import java.util.List;

/**
 * What is known of a file without reading it.
 *
 * @param first the first record that it stands for
 * @param until the record after the last
 * @param sinceMs the time from which it stands for the log, which can be long before its first fact
 * @param earliestMs the lowest time of its facts; {@link Long#MAX_VALUE} if it has none
 * @param latestMs the highest, and at least {@code sinceMs}
 */
record HistoryFile(
        long first,
        long until,
        long sinceMs,
        long earliestMs,
        long latestMs,
        List<SearchResult.Gap> gaps,
        long bytes,
        HistoryIndex index) {

    String name() {
        return HistoryFormat.name(first);
    }

    long fromMs() {
        return Math.min(sinceMs, earliestMs);
    }
}
