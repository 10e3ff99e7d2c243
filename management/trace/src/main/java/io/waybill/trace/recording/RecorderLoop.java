package io.waybill.trace.recording;

import io.waybill.core.policy.TracePolicy;
import io.waybill.store.TailableLog;
import io.waybill.store.disk.Disk;
import io.waybill.trace.fact.BacklogRef;
import io.waybill.trace.history.Clocks;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The work of the trace's thread. Whatever goes wrong here stays here: it is reported, and tried again. */
public final class RecorderLoop implements Runnable {

    private static final Logger LOG = LoggerFactory.getLogger(RecorderLoop.class);

    private static final long IDLE_MS = 500;
    private static final long RETRY_MS = 1_000;

    @FunctionalInterface
    public interface Folder {
        Disk open() throws IOException;
    }

    /** What each recorder is given. {@code existing} are the backlogs that the broker started with. */
    public record Environment(
            Folder folder,
            TracePolicy policy,
            TailableLog log,
            Clocks clocks,
            List<BacklogRef> existing,
            FactListener listener) {}

    private final Environment environment;
    private final BatchQueue queue;
    private final RecordingProgress progress;
    private final CountDownLatch stopping = new CountDownLatch(1);

    public RecorderLoop(Environment environment, BatchQueue queue, RecordingProgress progress) {
        this.environment = environment;
        this.queue = queue;
        this.progress = progress;
    }

    @Override
    public void run() {
        try {
            while (!recordUntilStopped() && !stopping.await(RETRY_MS, TimeUnit.MILLISECONDS)) {
                // These records will come from the store, and their bodies need not stay on the heap.
                queue.take(0);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** It ends after one more round. What that leaves undone is caught up on at the next start. */
    public void stop() {
        stopping.countDown();
        queue.hurry();
    }

    /** Returns false after a failure. */
    private boolean recordUntilStopped() throws InterruptedException {
        try (Recorder recorder = new Recorder(environment, progress, queue.committedUntil())) {
            for (boolean behind = true; stopping.getCount() > 0; ) {
                behind = recorder.record(queue.take(behind ? 0 : IDLE_MS));
            }
            recorder.record(queue.take(0));
            recorder.seal();
            return true;
        } catch (IOException e) {
            report(e.getClass().getSimpleName() + ": " + e.getMessage());
        } catch (RuntimeException e) {
            if (progress.trouble() == null) {
                LOG.error("Internal error in the trace", e);
            }
            report("internal error: " + e);
        }
        return false;
    }

    private void report(String why) {
        if (progress.trouble() == null) {
            LOG.warn("Cannot write the trace ({}). Messages are not affected, and it keeps trying", why);
        }
        progress.fail(why);
    }
}
