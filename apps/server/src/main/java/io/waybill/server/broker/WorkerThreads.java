package io.waybill.server.broker;

import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The threads of the store and of the trace. */
final class WorkerThreads {

    private WorkerThreads() {}

    static ThreadPoolExecutor start(String name, int maxWaiting, Consumer<Throwable> failed) {
        return new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(maxWaiting), work -> {
            Thread made = new Thread(work, name);
            made.setDaemon(true);
            made.setUncaughtExceptionHandler((unused, failure) -> failed.accept(failure));
            return made;
        });
    }

    /** Returns whether each has done what it was given, within that time. */
    static boolean finish(List<ExecutorService> threads, long timeoutSeconds) {
        threads.forEach(ExecutorService::shutdown);
        try {
            for (ExecutorService thread : threads) {
                if (!thread.awaitTermination(timeoutSeconds, TimeUnit.SECONDS)) {
                    return false;
                }
            }
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
