package io.waybill.core.engine.runtime;

import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.policy.Budgets;
import io.waybill.core.port.Clock;
import io.waybill.core.port.CommitLog;
import io.waybill.core.port.SegmentStore;
import io.waybill.core.state.BrokerState;
import java.util.function.Consumer;

/** This layer's parts, for those who build the layers above. */
public record EngineRuntime(
        BrokerState state,
        Clock clock,
        Journal journal,
        Timers timers,
        Gate gate,
        MessageLoader loader,
        Capacity capacity,
        Warnings warnings,
        Events events,
        WorkBudget work,
        HeapBudget deliveries,
        HeapBudget selections) {

    public static EngineRuntime build(
            BrokerState state,
            CommitLog log,
            SegmentStore store,
            Clock clock,
            BrokerLimits limits,
            Budgets budgets,
            Consumer<String> warnings,
            String brokerId) {
        Journal journal = new Journal(state, log, clock);
        var work = new WorkBudget(clock, budgets.workPerSlice());
        state.setMaxOneByOne(5 * budgets.workPerSlice());
        return new EngineRuntime(
                state,
                clock,
                journal,
                new Timers(clock),
                new Gate(journal, work, limits.memoryBytes()),
                new MessageLoader(journal, store, work, limits.memoryBytes(), brokerId),
                new Capacity(state, limits.diskBytes(), budgets.entryBytes(), store, journal),
                new Warnings(warnings, clock),
                new Events(),
                work,
                new HeapBudget(budgets.deliveryBytes()),
                new HeapBudget(budgets.selectorBytes()));
    }
}
