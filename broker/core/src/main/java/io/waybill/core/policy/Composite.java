package io.waybill.core.policy;

import io.waybill.core.message.Destination;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Copies what is sent to one destination to several.
 *
 * @param from its name may hold wildcards
 * @param forwardOnly whether {@code from} itself keeps no copy
 */
public record Composite(Destination from, List<Target> to, boolean forwardOnly) {

    /** With a selector it gets only the messages that match. */
    public record Target(Destination destination, @Nullable String selector) {}

    public Composite {
        to = List.copyOf(to);
    }
}
