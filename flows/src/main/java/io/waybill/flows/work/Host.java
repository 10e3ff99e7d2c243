package io.waybill.flows.work;

import io.waybill.core.engine.Engine;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;

/** The broker that flows run in. {@code engineThread} is the only thread that may touch the engine. */
public record Host(Engine engine, Executor engineThread) {

    /** How long a stop waits for what a flow is doing before it rolls that back. */
    public static final long STOP_GRACE_MS = 10_000;

    /** A parsed document takes many times the size of its text, and running out of heap would stop the whole broker. */
    public static final int MAX_PARSED_BYTES =
            (int) Math.min(Integer.MAX_VALUE, Runtime.getRuntime().maxMemory() / 40);

    public static ThreadFactory threadsNamed(String name) {
        return task -> {
            Thread thread = new Thread(task, "waybill-" + name);
            thread.setDaemon(true);
            return thread;
        };
    }
}
