package io.waybill.config.settings;

import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.Policies;
import java.util.Comparator;
import java.util.List;

/** Lets the most specific matching rule win, key by key. Of two rules with one pattern, the later wins. */
final class RulePolicies implements Policies {

    private final List<DestinationRule> broadestFirst;

    RulePolicies(List<DestinationRule> inOrderRead) {
        this.broadestFirst = inOrderRead.stream()
                .sorted(Comparator.comparing(DestinationRule::pattern, DestinationPattern.BROADEST_FIRST))
                .toList();
    }

    @Override
    public DestinationPolicy of(Destination destination) {
        DestinationPolicy policy = DestinationPolicy.DEFAULT;
        for (DestinationRule rule : broadestFirst) {
            if (rule.matches(destination)) {
                policy = rule.refine(policy);
            }
        }
        return policy;
    }
}
