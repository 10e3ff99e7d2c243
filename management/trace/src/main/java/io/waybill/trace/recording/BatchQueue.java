package io.waybill.trace.recording;

import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import java.util.ArrayList;
import java.util.List;

/**
 * Committed batches on their way from the engine to the trace. The engine never waits here: a batch that does not fit
 * is let go, and the trace reads those records from the store instead.
 */
public final class BatchQueue {

    private static final int SMALL_RECORD_BYTES = 128;
    /** From this size on a message waits without its body, or the trace would hold it past its time. */
    private static final int LARGE_MESSAGE_BYTES = 64 << 10;

    /** Batches gather for this long, because waking the trace for each would cost more than recording it. */
    private static final long LINGER_MS = 25;
    /** Unless they reach this part of the limit. */
    private static final int PART_THAT_WAKES = 8;

    /** {@code committedUntil} is the sequence after the last committed record, be that in a batch here or not. */
    record Drained(List<List<LogRecord>> batches, long committedUntil, boolean hurried) {}

    private final long maxBytes;
    private List<List<LogRecord>> batches = new ArrayList<>();
    private long bytes;
    private long committedUntil;
    private boolean hurried;
    private boolean idle;

    public BatchQueue(long maxBytes, long committedUntil) {
        this.maxBytes = maxBytes;
        this.committedUntil = committedUntil;
    }

    public void offer(List<LogRecord> batch) {
        if (batch.isEmpty()) {
            return;
        }
        List<LogRecord> kept = batch;
        long batchBytes = 0;
        for (int i = 0; i < batch.size(); i++) {
            LogRecord record = batch.get(i);
            if (record.change() instanceof Change.Stored stored && stored.size() >= LARGE_MESSAGE_BYTES) {
                Change.Stored lean = stored.withoutBody();
                kept = kept == batch ? new ArrayList<>(batch) : kept;
                kept.set(i, new LogRecord(record.sequence(), record.timeMs(), record.actor(), record.reason(), lean));
                batchBytes += lean.message().size();
            } else {
                batchBytes += bytesOf(record);
            }
        }
        add(kept, batchBytes);
    }

    /** Roughly, on the heap or in the log. */
    static long bytesOf(LogRecord record) {
        if (record.change() instanceof Change.Stored stored) {
            return stored.size();
        }
        return record.change() instanceof Change.Discarded discarded
                ? discarded.message().size()
                : SMALL_RECORD_BYTES;
    }

    /** Somebody waits for the trace, so it is to write what it has now. */
    public synchronized void hurry() {
        hurried = true;
        notifyAll();
    }

    synchronized long committedUntil() {
        return committedUntil;
    }

    /** Waits for a batch for at most {@code idleMs}, and not at all if that is 0. */
    @SuppressWarnings("WaitNotInLoop") // Waking early only makes for a smaller load.
    synchronized Drained take(long idleMs) throws InterruptedException {
        if (idleMs > 0 && !hurried && batches.isEmpty()) {
            idle = true;
            wait(idleMs);
            idle = false;
        }
        if (idleMs > 0 && !hurried && bytes < maxBytes / PART_THAT_WAKES) {
            wait(LINGER_MS);
        }
        Drained load = new Drained(batches, committedUntil, hurried);
        batches = new ArrayList<>();
        bytes = 0;
        hurried = false;
        return load;
    }

    private synchronized void add(List<LogRecord> batch, long batchBytes) {
        // News of a commit can overtake that of the one before.
        committedUntil = Math.max(committedUntil, batch.get(batch.size() - 1).sequence() + 1);
        if (bytes < maxBytes) {
            batches.add(batch);
            bytes += batchBytes;
        }
        if (idle || bytes >= maxBytes / PART_THAT_WAKES) {
            idle = false;
            notifyAll();
        }
    }
}
