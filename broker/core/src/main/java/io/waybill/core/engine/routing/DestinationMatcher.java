package io.waybill.core.engine.routing;

import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPattern;
import java.util.List;

/** The destinations that a name with wildcards or commas stands for. */
public final class DestinationMatcher {

    private record Part(Destination.Kind kind, DestinationPattern pattern) {}

    private final List<Part> parts;

    public DestinationMatcher(List<Destination> names) {
        this.parts = names.stream()
                .map(name -> new Part(name.kind(), DestinationPattern.lenient(name.name())))
                .toList();
    }

    public boolean includes(Destination destination) {
        for (Part part : parts) {
            if (part.kind() == destination.kind() && part.pattern().matches(destination.name())) {
                return true;
            }
        }
        return false;
    }

    public boolean overlaps(DestinationMatcher other) {
        return parts.stream()
                .anyMatch(one -> other.parts.stream()
                        .anyMatch(
                                two -> one.kind() == two.kind() && one.pattern().overlaps(two.pattern())));
    }
}
