package io.waybill.http.call;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.waybill.core.engine.Engine;
import io.waybill.core.engine.admin.Inspector;
import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.TaskOwner;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The ways off the HTTP event loop and back. Whatever follows one of these futures runs on the loop again, so neither
 * the cost nor the failure of an answer falls on the engine.
 *
 * <p>An exception on the engine's thread fails its request as an internal error, so read parameters before going there.
 */
public final class HttpThreads {

    /** Runs on the engine's thread, and completes the outcome then or in a later turn. */
    @FunctionalInterface
    public interface Step<T> {
        void run(Engine engine, CompletableFuture<T> outcome) throws Refusal;
    }

    private static final Logger LOG = LoggerFactory.getLogger(HttpThreads.class);

    private static final int MAX_WAITING = 256;

    /** Below the connection's idle timeout, so that the caller hears why. */
    private static final int MAX_WAIT_SECONDS = 50;

    private final Context loop;
    private final Engine engine;
    private final Executor engineThread;

    /** Each with what to do in its place if the engine halts first. */
    private final Map<Long, Runnable> timers = new HashMap<>();

    private final Set<CompletableFuture<?>> awaited = Collections.newSetFromMap(new IdentityHashMap<>());
    private int waiting;
    private boolean halted;

    public HttpThreads(Context loop, ServedBroker broker) {
        this.loop = loop;
        this.engine = broker.engine();
        this.engineThread = broker.engineThread();
        broker.halted().thenRun(() -> loop.runOnContext(unused -> halt()));
    }

    /** For an operator's request. It cannot be called back, so only so many may wait, and only for so long. */
    public <T> Future<T> onEngine(Step<T> step) {
        if (waiting == MAX_WAITING) {
            throw new Problem(503, MAX_WAITING + " requests are already waiting for the broker.");
        }
        waiting++;
        return asClient(cause -> LOG.error("Could not answer a request", cause), step)
                .andThen(result -> waiting--)
                .timeout(MAX_WAIT_SECONDS, TimeUnit.SECONDS)
                .recover(failure -> Future.failedFuture(
                        failure instanceof TimeoutException
                                ? new Problem(
                                        503,
                                        "No answer came within " + MAX_WAIT_SECONDS
                                                + " s. An action may still take effect.")
                                : failure));
    }

    /** For a send, a receive or an acknowledgement, which has limits of its own. A refusal fails the future. */
    public <T> Future<T> asClient(TaskOwner owner, Step<T> step) {
        CompletableFuture<T> outcome = new CompletableFuture<>();
        Future<T> result = onLoop(outcome);
        engineThread.execute(() -> {
            try {
                step.run(engine, outcome);
            } catch (Refusal refusal) {
                outcome.completeExceptionally(refusal);
            } catch (RuntimeException e) {
                owner.contain(e);
                outcome.completeExceptionally(Problem.internal());
            }
        });
        return result;
    }

    public <T> Future<T> ask(Function<Engine, T> question) {
        return onEngine((running, outcome) -> outcome.complete(question.apply(running)));
    }

    /** For what the inspector finds in steps. */
    public <T> Future<T> inspect(BiConsumer<Inspector, Consumer<T>> question) {
        return onEngine((running, outcome) -> question.accept(running.inspector(), outcome::complete));
    }

    public LocalSession newSession(ClientInfo client) {
        return new LocalSession(client, engineThread);
    }

    @SuppressWarnings("CollectionUndefinedEquality") // The set goes by identity.
    public <T> Future<T> onLoop(CompletableFuture<T> elsewhere) {
        awaited.add(elsewhere);
        if (halted) {
            giveUp(elsewhere);
        }
        return Future.fromCompletionStage(elsewhere, loop).andThen(result -> awaited.remove(elsewhere));
    }

    /** For work that reads files, or grows with the size of messages. */
    public <T> Future<T> onWorker(Callable<T> work) {
        return loop.executeBlocking(work, false);
    }

    /** For a large answer, which is made on a worker. */
    public Future<Void> answer(ApiCall call, Supplier<JsonFields> answer) {
        return onWorker(() -> answer.get().json().toBuffer()).compose(json -> call.answer(200, ApiCall.JSON, json));
    }

    /** Returns what {@link #cancel} takes. */
    public long after(long delayMs, Runnable action) {
        return keep(
                loop.owner().setTimer(delayMs, timer -> {
                    timers.remove(timer);
                    action.run();
                }),
                () -> {});
    }

    /** Until it is cancelled, or the engine halts and {@code atTheEnd} runs. */
    public long every(long periodMs, Runnable action, Runnable atTheEnd) {
        return keep(loop.owner().setPeriodic(periodMs, timer -> action.run()), atTheEnd);
    }

    public void cancel(long timer) {
        timers.remove(timer);
        loop.owner().cancelTimer(timer);
    }

    private long keep(long timer, Runnable atTheEnd) {
        timers.put(timer, atTheEnd);
        if (halted) {
            loop.runOnContext(unused -> halt());
        }
        return timer;
    }

    /** The listener may outlive the engine. Nothing must then wait for it, or keep it on the heap for a lease's sake. */
    private void halt() {
        halted = true;
        List.copyOf(awaited).forEach(HttpThreads::giveUp);
        Map.copyOf(timers).forEach((timer, atTheEnd) -> {
            cancel(timer);
            atTheEnd.run();
        });
    }

    private static void giveUp(CompletableFuture<?> outcome) {
        outcome.completeExceptionally(
                new Problem(503, "The broker stopped before it could answer. An action may have taken effect."));
    }
}
