package io.waybill.bridge.link;

import io.waybill.core.engine.Engine;
import io.waybill.core.policy.Policies;
import io.waybill.core.port.Selectors;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * The broker that the bridges belong to.
 *
 * @param thread runs tasks in order on the engine's thread, never inside the caller, and follows them with a turn
 */
public record LocalBroker(
        String name, Engine engine, Policies policies, Selectors selectors, Executor thread, Timer timer) {

    /** Runs a task as {@link #thread} does, but later. */
    @FunctionalInterface
    public interface Timer {
        void after(long delayMs, Runnable task);
    }

    /** For measuring delays, which must not change when somebody sets the clock. */
    public static long elapsedMs() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    public String id() {
        return engine.brokerId();
    }
}
