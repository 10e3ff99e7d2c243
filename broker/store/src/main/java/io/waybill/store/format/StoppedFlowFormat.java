package io.waybill.store.format;

import io.waybill.core.message.Destination;
import org.jspecify.annotations.Nullable;

/**
 * Format 1 has no frame for a stopped flow. It writes the frame of a destination's switches, under a queue name that
 * no client can make because of its comma.
 */
final class StoppedFlowFormat {

    private static final String PREFIX = "Waybill.Flow,";

    private StoppedFlowFormat() {}

    static Destination nameOf(String flow) {
        return Destination.queue(PREFIX + flow);
    }

    /** Null for a real destination. */
    static @Nullable String flowOf(Destination stored) {
        return stored.kind() == Destination.Kind.QUEUE && stored.name().startsWith(PREFIX)
                ? stored.name().substring(PREFIX.length())
                : null;
    }
}
