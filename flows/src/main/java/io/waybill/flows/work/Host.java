package io.waybill.flows.work;

import io.waybill.core.engine.Engine;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;

/** The broker that flows run in, and their connections to it. */
public final class Host {

    /** How long a stop waits for what a flow is doing before it rolls that back. */
    public static final long STOP_GRACE_MS = 10_000;

    /** Once the engine has halted, nothing that a flow finishes can be stored. */
    private static final long HALTED_GRACE_MS = 1_000;

    /** A parsed document takes many times the size of its text, and running out of heap would stop the whole broker. */
    public static final int MAX_PARSED_BYTES =
            (int) Math.min(Integer.MAX_VALUE, Runtime.getRuntime().maxMemory() / 40);

    private static final String HALTED = "The broker stopped before it could say whether this was stored";

    private final Engine engine;
    private final Executor engineThread;
    private final Set<Session> sessions = ConcurrentHashMap.newKeySet();
    private volatile boolean halted;

    /**
     * @param engineThread the only thread that may touch the engine
     * @param halt completes when that thread runs nothing more
     */
    public Host(Engine engine, Executor engineThread, CompletionStage<Void> halt) {
        this.engine = engine;
        this.engineThread = engineThread;
        halt.thenRun(this::halt);
    }

    Engine engine() {
        return engine;
    }

    Executor engineThread() {
        return engineThread;
    }

    long stopGraceMs() {
        return halted ? HALTED_GRACE_MS : STOP_GRACE_MS;
    }

    void opened(Session session) {
        sessions.add(session);
        if (halted) {
            session.ended(HALTED);
        }
    }

    void ended(Session session) {
        sessions.remove(session);
    }

    /** No answer will come, and a thread that waits for one cannot be interrupted. */
    private void halt() {
        halted = true;
        sessions.forEach(session -> session.ended(HALTED));
    }

    public static ThreadFactory threadsNamed(String name) {
        return task -> {
            Thread thread = new Thread(task, "waybill-" + name);
            thread.setDaemon(true);
            return thread;
        };
    }
}
