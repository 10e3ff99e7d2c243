package io.waybill.core.policy;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What the trace keeps, and for how long.
 *
 * @param search the message properties that can be searched by
 * @param log a file that also gets each event as a line of JSON, or null for none
 */
public record TracePolicy(
        boolean enabled,
        long maxAgeMs,
        long maxBytes,
        List<String> search,
        @Nullable String log) {

    public static final TracePolicy DEFAULT =
            new TracePolicy(true, TimeUnit.DAYS.toMillis(7), 10L << 30, List.of(), null);

    public TracePolicy {
        search = List.copyOf(search);
    }
}
