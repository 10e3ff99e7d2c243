package io.waybill.server.broker;

import io.netty.channel.EventLoop;
import io.waybill.core.engine.Engine;
import io.waybill.core.engine.api.TaskOwner;
import io.waybill.core.port.Clock;
import java.time.ZoneId;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the engine on an event loop: every task that has come in, then one turn. The clock is read once for all of them.
 * What a task's {@link TaskOwner} has not contained may have left the engine half changed, so nothing more is run.
 */
final class EngineThread implements Executor, Clock {

    private static final int MAX_TASKS_PER_TURN = 1024;

    /** After this long on tasks, the turn and the sockets come first. */
    private static final long MAX_TASKS_NS = 10_000_000;

    private final EventLoop loop;
    private final Consumer<Throwable> failed;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean runQueued = new AtomicBoolean();
    private final Runnable run = this::run;
    private final CompletableFuture<Void> halted = new CompletableFuture<>();
    private volatile @Nullable Engine engine;
    private volatile @Nullable LongSupplier turn;
    private @Nullable Future<?> alarm;
    private long alarmMs;

    /** The loop would run what is queued before it looks at its sockets, so the tasks that are left wait for the alarm. */
    private boolean yielding;

    private long wallMs;
    private long elapsedMs;

    EngineThread(EventLoop loop, Consumer<Throwable> failed) {
        this.loop = loop;
        this.failed = failed;
        readClock();
    }

    /** From now on only the loop touches the engine. */
    void start(Engine started) {
        engine = started;
        startWithoutEngine(started::turn);
    }

    /** For a follower. Like the engine's, its turn says how many milliseconds may pass before the next. */
    void startWithoutEngine(LongSupplier eachTurn) {
        turn = eachTurn;
        runQueued.set(false);
        execute(() -> {});
    }

    /** Nothing more is run, so nothing more is confirmed. */
    void halt() {
        halted.complete(null);
        tasks.clear();
    }

    /** Halts, and stops the broker. Any thread may call it. */
    void fail(Throwable cause) {
        halt();
        failed.accept(cause);
    }

    boolean isHalted() {
        return halted.isDone();
    }

    /** Tells those who wait for the engine that no answer will come. */
    CompletionStage<Void> halted() {
        return halted;
    }

    @Override
    public void execute(Runnable task) {
        if (isHalted()) {
            return;
        }
        tasks.add(task);
        if (!runQueued.getAndSet(true)) {
            try {
                loop.execute(run);
            } catch (RejectedExecutionException stopped) {
                tasks.clear();
            }
        }
    }

    /** For tasks that have no owner of their own. */
    Executor ownedBy(TaskOwner owner) {
        return task -> execute(() -> owner.run(task));
    }

    /** Runs the task once all that this thread was given before it is on disk, and never if the engine stops first. */
    void whenLogged(Runnable task) {
        execute(() -> {
            Engine running = engine;
            if (running != null) {
                running.inspector().whenLogged(task);
            }
        });
    }

    /** Any thread may call it. Once the loop has ended, the task is dropped. */
    void after(long delayMs, Runnable task) {
        try {
            var unused = loop.schedule(() -> execute(task), delayMs, TimeUnit.MILLISECONDS);
        } catch (RejectedExecutionException stopped) {
            // Nothing more is run.
        }
    }

    @Override
    public long wallMs() {
        return wallMs;
    }

    @Override
    public long elapsedMs() {
        return elapsedMs;
    }

    @Override
    public ZoneId zone() {
        return ZoneId.systemDefault();
    }

    void readClock() {
        wallMs = System.currentTimeMillis();
        elapsedMs = TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    private void run() {
        if (turn == null || isHalted() || (yielding && !loop.isShuttingDown())) {
            return;
        }
        runQueued.set(false);
        yielding = false;
        try {
            readClock();
            int done = 0;
            long startNs = System.nanoTime();
            for (Runnable task = tasks.poll(); task != null; task = yielding ? null : tasks.poll()) {
                // A halt empties the queue, so this task may have lost the one before it.
                if (isHalted()) {
                    return;
                }
                task.run();
                yielding = !tasks.isEmpty()
                        && (++done == MAX_TASKS_PER_TURN || System.nanoTime() - startNs > MAX_TASKS_NS);
            }
            // A task may have started the engine, or halted it.
            if (!isHalted()) {
                long idleMs = Objects.requireNonNull(turn).getAsLong();
                wakeIn(yielding ? 0 : idleMs);
            }
        } catch (Throwable failure) {
            fail(failure);
        }
    }

    /** Even at 0 this is scheduled rather than queued, which lets the loop look at its sockets first. */
    private void wakeIn(long delayMs) {
        if ((alarm != null && alarmMs <= elapsedMs + delayMs) || loop.isShuttingDown()) {
            return;
        }
        if (alarm != null) {
            alarm.cancel(false);
        }
        alarmMs = elapsedMs + delayMs;
        alarm = loop.schedule(this::ring, delayMs, TimeUnit.MILLISECONDS);
    }

    private void ring() {
        alarm = null;
        yielding = false;
        run();
    }
}
