package io.waybill.config.settings;

import io.waybill.core.message.Destination;
import io.waybill.core.policy.BrokerPolicy;
import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.Policies;
import java.util.Comparator;
import java.util.List;

/** Lets the most specific matching rule win, key by key. Of two rules with one pattern, the later wins. */
final class RulePolicies implements Policies {

    private final List<DestinationRule> broadestFirst;
    private final boolean anyStrict;
    private final BrokerPolicy broker;

    RulePolicies(List<DestinationRule> inOrderRead, BrokerPolicy broker) {
        this.broker = broker;
        this.broadestFirst = inOrderRead.stream()
                .sorted(Comparator.comparing(DestinationRule::pattern, DestinationPattern.BROADEST_FIRST))
                .toList();
        this.anyStrict = inOrderRead.stream().anyMatch(DestinationRule::asksForStrictOrder);
    }

    @Override
    public DestinationPolicy of(Destination destination) {
        PolicyBuilder builder = new PolicyBuilder();
        for (DestinationRule rule : broadestFirst) {
            if (rule.matches(destination)) {
                rule.refine(builder);
            }
        }
        return builder.finish(destination);
    }

    @Override
    public boolean anyStrict() {
        return anyStrict;
    }

    @Override
    public BrokerPolicy broker() {
        return broker;
    }
}
