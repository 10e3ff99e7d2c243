package io.waybill.core.engine.runtime;

import io.waybill.core.policy.BrokerLimits;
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
        Events events) {

    public static EngineRuntime build(
            BrokerState state,
            CommitLog log,
            SegmentStore store,
            Clock clock,
            BrokerLimits limits,
            Consumer<String> warnings,
            String brokerId) {
        Journal journal = new Journal(state, log, clock);
        return new EngineRuntime(
                state,
                clock,
                journal,
                new Timers(clock),
                new Gate(journal, limits.memoryBytes()),
                new MessageLoader(journal, store, limits.memoryBytes(), brokerId),
                new Capacity(state.totals(), limits.diskBytes(), store, journal),
                new Warnings(warnings, clock),
                new Events());
    }
}
