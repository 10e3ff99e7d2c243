package io.waybill.core.engine;

import io.waybill.core.engine.api.AdvisoryFormat;
import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.policy.Budgets;
import io.waybill.core.policy.Policies;
import io.waybill.core.port.Selectors;
import java.util.function.Consumer;

/**
 * What an engine is started with.
 *
 * @param newBrokerId becomes the broker's id if the store has none yet
 * @param warnings takes lines for the operator's log
 */
public record EngineSettings(
        String brokerName,
        String newBrokerId,
        Policies policies,
        BrokerLimits limits,
        Consumer<String> warnings,
        Selectors selectors,
        AdvisoryFormat advisories,
        Budgets budgets) {

    /** With the budgets that suit the limits' heap. */
    public EngineSettings(
            String brokerName,
            String newBrokerId,
            Policies policies,
            BrokerLimits limits,
            Consumer<String> warnings,
            Selectors selectors,
            AdvisoryFormat advisories) {
        this(
                brokerName,
                newBrokerId,
                policies,
                limits,
                warnings,
                selectors,
                advisories,
                Budgets.forHeap(limits.heapBytes()));
    }

    /** Its advisory messages carry only their properties. */
    public EngineSettings(
            String brokerName,
            String newBrokerId,
            Policies policies,
            BrokerLimits limits,
            Consumer<String> warnings,
            Selectors selectors) {
        this(brokerName, newBrokerId, policies, limits, warnings, selectors, AdvisoryFormat.NONE);
    }
}
