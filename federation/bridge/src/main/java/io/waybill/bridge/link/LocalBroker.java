package io.waybill.bridge.link;

import io.waybill.core.engine.Engine;
import io.waybill.core.engine.api.TaskOwner;
import io.waybill.core.policy.Policies;
import io.waybill.core.port.Clock;
import io.waybill.core.port.Selectors;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * The broker that the bridges belong to.
 *
 * @param thread runs tasks in order on the engine's thread, never inside the caller, and follows them with a turn
 * @param clock is read only on that thread
 * @param faults hears of the bridges' own exceptions, once what they have cost is being closed
 */
public record LocalBroker(
        String name,
        Engine engine,
        Policies policies,
        Selectors selectors,
        Executor thread,
        Timer timer,
        Clock clock,
        Supplier<UUID> uniqueIds,
        TaskOwner faults) {

    /** Runs a task as {@link #thread} does, but later. */
    @FunctionalInterface
    public interface Timer {
        void after(long delayMs, Runnable task);
    }

    /** For work that belongs to no link. */
    public void execute(Runnable task) {
        thread.execute(() -> faults.run(task));
    }

    /** Likewise, but later. */
    public void after(long delayMs, Runnable task) {
        timer.after(delayMs, () -> faults.run(task));
    }

    public String newConnectionId() {
        return "ID:bridge-" + uniqueIds.get();
    }

    public String id() {
        return engine.brokerId();
    }
}
