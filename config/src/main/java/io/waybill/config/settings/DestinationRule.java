package io.waybill.config.settings;

import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.Overflow;
import java.util.Optional;

/** What one entry of a file says about the destinations it matches. An empty value is left to broader rules. */
public record DestinationRule(
        Destination.Kind kind,
        DestinationPattern pattern,
        Optional<Destination> deadLetter,
        Optional<Long> memoryLimitBytes,
        Optional<Long> diskLimitBytes,
        Optional<Overflow> overflow) {

    boolean matches(Destination destination) {
        return destination.kind() == kind && pattern.matches(destination.name());
    }

    DestinationPolicy refine(DestinationPolicy broader) {
        return new DestinationPolicy(
                deadLetter.orElse(broader.deadLetter()),
                memoryLimitBytes.orElse(broader.memoryLimitBytes()),
                diskLimitBytes.orElse(broader.diskLimitBytes()),
                overflow.orElse(broader.overflow()));
    }
}
