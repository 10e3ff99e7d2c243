package io.waybill.trace.api;

import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPattern;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Which destinations a listing or a follower wants. A null {@code kind} stands for every kind. */
public record DestinationFilter(Destination.@Nullable Kind kind, DestinationPattern names) {

    public static final DestinationFilter ALL = parse(">");

    /**
     * Reads {@code orders.>}, {@code queue://orders.*} or {@code topic://prices}. A bare name matches every kind.
     *
     * @throws IllegalArgumentException if the pattern is malformed
     */
    public static DestinationFilter parse(String text) {
        Optional<Destination> named = Destination.parse(text);
        return new DestinationFilter(
                named.map(Destination::kind).orElse(null),
                DestinationPattern.parse(named.map(Destination::name).orElse(text)));
    }

    public boolean matches(Destination destination) {
        return (kind == null || kind == destination.kind()) && names.matches(destination.name());
    }
}
