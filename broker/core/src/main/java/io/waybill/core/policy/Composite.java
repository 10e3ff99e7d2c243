package io.waybill.core.policy;

import io.waybill.core.message.Destination;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Copies what is sent to one destination to several.
 *
 * @param from its name may hold wildcards
 * @param keeps which messages {@code from} itself gets
 * @param needsRights whether a sender needs the right to write to each target too
 */
public record Composite(Destination from, List<Target> to, Keeps keeps, boolean needsRights) {
    public enum Keeps {
        NOTHING,
        /** What goes to no target. */
        UNMATCHED,
        EVERYTHING
    }

    /** With a selector it gets only the messages that match. */
    public record Target(Destination destination, @Nullable String selector) {}

    public Composite {
        to = List.copyOf(to);
    }

    /** {@code wanted} may be a pattern. */
    boolean leadsTo(Destination wanted) {
        DestinationPattern pattern = DestinationPattern.lenient(wanted.name());
        return to.stream()
                .map(Target::destination)
                .anyMatch(target -> target.kind() == wanted.kind() && pattern.matches(target.name()));
    }
}
