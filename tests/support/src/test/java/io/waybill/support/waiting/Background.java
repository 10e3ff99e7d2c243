package io.waybill.support.waiting;

import static io.waybill.support.waiting.Timeouts.await;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Work on a thread of its own, such as a send that is expected to block. */
public final class Background {

    /** The work. */
    public interface Task {
        void run() throws Exception;
    }

    private final FutureTask<Void> future;

    private Background(Task task) {
        future = new FutureTask<>(() -> {
            task.run();
            return null;
        });
    }

    public static Background run(Task task) {
        Background background = new Background(task);
        Thread thread = new Thread(background.future, "background");
        thread.setDaemon(true);
        thread.start();
        return background;
    }

    public boolean isDone() {
        return future.isDone();
    }

    /** Waits for the work to end, and fails if it failed. */
    public void join() throws InterruptedException, ExecutionException {
        await("background work to end").until(future::isDone);
        future.get();
    }
}
