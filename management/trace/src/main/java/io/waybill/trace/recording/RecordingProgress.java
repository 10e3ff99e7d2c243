package io.waybill.trace.recording;

import io.waybill.trace.history.HistorySnapshot;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** How far the history has got, for the threads that read it. */
public final class RecordingProgress {

    private static final long ASK_AGAIN_MS = 5;

    private final BatchQueue queue;
    private @Nullable HistorySnapshot history;
    private @Nullable String trouble;

    public RecordingProgress(BatchQueue queue) {
        this.queue = queue;
    }

    /**
     * The history once it has every record before {@code until}, or as it is when time runs out or writing has failed.
     * Null if there is none yet.
     */
    public @Nullable HistorySnapshot await(long until, long timeoutMs) throws InterruptedException {
        long deadlineNs = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMs);
        while (!isAnswered(until) && System.nanoTime() - deadlineNs < 0) {
            queue.hurry();
            awaitNews(until);
        }
        return latest();
    }

    public synchronized @Nullable HistorySnapshot latest() {
        return history;
    }

    /** Why the history cannot be written, if it cannot. */
    public synchronized @Nullable String trouble() {
        return trouble;
    }

    synchronized void publish(HistorySnapshot written) {
        history = written;
        trouble = null;
        notifyAll();
    }

    synchronized void fail(String why) {
        trouble = why;
        notifyAll();
    }

    private synchronized boolean isAnswered(long until) {
        return trouble != null || (history != null && history.until() >= until);
    }

    @SuppressWarnings(
            "WaitNotInLoop") // The loop is the caller's, which must not hold this lock when it hurries the queue.
    private synchronized void awaitNews(long until) throws InterruptedException {
        if (!isAnswered(until)) {
            wait(ASK_AGAIN_MS);
        }
    }
}
