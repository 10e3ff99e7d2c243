package io.waybill.config.settings;

import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPattern;
import java.util.List;
import java.util.function.Consumer;

/**
 * What one entry of a file says about the destinations it matches.
 *
 * @param edits one for each key that the entry sets; the other keys are left to broader rules
 */
public record DestinationRule(Destination.Kind kind, DestinationPattern pattern, List<Consumer<PolicyBuilder>> edits) {

    public DestinationRule {
        edits = List.copyOf(edits);
    }

    boolean matches(Destination destination) {
        return destination.kind() == kind && pattern.matches(destination.name());
    }

    void refine(PolicyBuilder builder) {
        edits.forEach(edit -> edit.accept(builder));
    }

    boolean asksForStrictOrder() {
        PolicyBuilder alone = new PolicyBuilder();
        refine(alone);
        return alone.isStrict();
    }
}
