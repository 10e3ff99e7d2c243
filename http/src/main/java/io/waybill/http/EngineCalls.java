package io.waybill.http;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.ext.web.RoutingContext;
import io.waybill.core.engine.Operator;
import io.waybill.core.engine.Refusal;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Carries a request to the engine's thread and its answer back, so that neither thread does the other's work. */
final class EngineCalls {

    private static final int MAX_WAITING = 256;

    /** Below the connection's idle timeout, so that the caller hears why. */
    private static final int TIMEOUT_SECONDS = 50;

    /** The part of a request that runs on the engine's thread. It completes {@code answer}, then or later. */
    @FunctionalInterface
    interface Call<T> {
        void start(Operator operator, CompletableFuture<T> answer) throws Refusal;
    }

    private final OperatorExecutor engine;
    private final BooleanSupplier ready;
    private final Semaphore room = new Semaphore(MAX_WAITING);

    EngineCalls(OperatorExecutor engine, BooleanSupplier ready) {
        this.engine = engine;
        this.ready = ready;
    }

    <T> void run(RoutingContext request, Call<T> call, Consumer<T> respond) {
        if (!ready.getAsBoolean()) {
            Problem.send(request, 503, "The broker is starting or stopping.");
            return;
        }
        if (!room.tryAcquire()) {
            Problem.send(request, 503, MAX_WAITING + " requests are already waiting for the broker.");
            return;
        }
        CompletableFuture<T> answer = new CompletableFuture<>();
        Future.fromCompletionStage(answer, Vertx.currentContext())
                .andThen(outcome -> room.release())
                .timeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .onSuccess(respond::accept)
                .onFailure(failure -> refuse(request, failure));
        engine.execute(operator -> {
            try {
                call.start(operator, answer);
            } catch (Refusal refusal) {
                answer.completeExceptionally(refusal);
            }
        });
    }

    private static void refuse(RoutingContext request, Throwable failure) {
        if (failure instanceof Refusal refusal) {
            Problem.send(request, statusOf(refusal.kind()), refusal.getMessage() + ".");
        } else {
            Problem.send(
                    request, 503, "No answer came within " + TIMEOUT_SECONDS + " s. An action may still take effect.");
        }
    }

    private static int statusOf(Refusal.Kind kind) {
        return switch (kind) {
            case NOT_FOUND -> 404;
            case NO_ROOM -> 503;
            default -> 409;
        };
    }
}
