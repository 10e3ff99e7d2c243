package io.waybill.store;

import io.waybill.core.port.CommitLog;
import io.waybill.core.record.LogRecord;
import java.io.IOException;
import java.io.SyncFailedException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Group commit: whatever arrives during one sync shares the next. A small batch for an idle, fast disk is synced on the
 * caller's own thread, because a sender that waits for each answer would feel the two hand-overs more than the sync.
 */
final class LocalLog implements CommitLog {

    private static final Logger LOG = LoggerFactory.getLogger(LocalLog.class);

    private static final int MAX_INLINE_RECORDS = 128;
    private static final int MAX_INLINE_BYTES = 64 << 10;
    private static final long MAX_INLINE_SYNC_NS = 2_000_000;

    private final LogWriter writer;
    private final StoreEnvironment environment;

    // Guarded by this. Whoever sets `writing` owns the writer until it clears it.
    private List<LogRecord> records = new ArrayList<>();
    private List<Runnable> callbacks = new ArrayList<>();
    private boolean writing;

    private volatile boolean stuck;
    private volatile String stuckOn = "";
    private volatile long lastSyncNs;
    private volatile LongConsumer syncListener = nanos -> {};

    LocalLog(LogWriter writer, StoreEnvironment environment) {
        this.writer = writer;
        this.environment = environment;
    }

    void onSync(LongConsumer listener) {
        syncListener = listener;
    }

    @Override
    public void append(List<LogRecord> batch, Runnable committed) {
        synchronized (this) {
            records.addAll(batch);
            callbacks.add(committed);
            if (writing || stuck) {
                return;
            }
            writing = true;
        }
        if (lastSyncNs < MAX_INLINE_SYNC_NS && isSmall(batch)) {
            writeQueued().forEach(Runnable::run);
            handOverOrRest();
        } else {
            environment.writer().execute(this::drain);
        }
    }

    /** Whether writes are failing, as on a full disk. Nothing is confirmed or lost meanwhile. */
    boolean isStuck() {
        return stuck;
    }

    String stuckOn() {
        return stuckOn;
    }

    /** Tries a failed write again, or vouches for the tail of a log that has gone quiet. */
    void tend(boolean quiet) {
        synchronized (this) {
            if (writing || !(stuck || quiet)) {
                return;
            }
            writing = true;
        }
        environment.writer().execute(stuck ? this::drain : this::vouch);
    }

    /** Call once no other thread runs any more. */
    void close() throws IOException {
        try {
            if (!writing) {
                writer.write(records);
                writer.vouchForTail();
            }
        } finally {
            writer.close();
        }
    }

    private void drain() {
        List<Runnable> done = writeQueued();
        if (!done.isEmpty()) {
            environment.engine().execute(() -> done.forEach(Runnable::run));
        }
        handOverOrRest();
    }

    private void vouch() {
        try {
            writer.vouchForTail();
        } catch (SyncFailedException e) {
            fail(e);
        } catch (IOException e) {
            LOG.debug("The log's tail stays unmarked for now", e);
        }
        handOverOrRest();
    }

    private List<Runnable> writeQueued() {
        List<LogRecord> batch;
        List<Runnable> done;
        synchronized (this) {
            batch = records;
            done = callbacks;
            records = new ArrayList<>();
            callbacks = new ArrayList<>();
        }
        try {
            long startNs = environment.nanoTime().getAsLong();
            writer.write(batch);
            lastSyncNs = environment.nanoTime().getAsLong() - startNs;
            syncListener.accept(lastSyncNs);
            if (stuck) {
                stuck = false;
                LOG.info("The log can be written again");
            }
            return done;
        } catch (SyncFailedException e) {
            fail(e);
        } catch (IOException e) {
            putBack(batch, done, e);
        }
        return List.of();
    }

    private synchronized void putBack(List<LogRecord> batch, List<Runnable> done, IOException cause) {
        if (!stuck) {
            LOG.error("Cannot write the log ({}). Sends are refused until it works again", cause.getMessage());
        }
        stuckOn = String.valueOf(cause.getMessage());
        stuck = true;
        records.addAll(0, batch);
        callbacks.addAll(0, done);
    }

    /** Leaves by an exception and with {@code writing} still set, so that nothing is ever written again. */
    private static void fail(SyncFailedException cause) {
        throw new StoreFailure(cause);
    }

    private void handOverOrRest() {
        synchronized (this) {
            if (callbacks.isEmpty() || stuck) {
                writing = false;
                return;
            }
        }
        environment.writer().execute(this::drain);
    }

    private static boolean isSmall(List<LogRecord> batch) {
        if (batch.size() > MAX_INLINE_RECORDS) {
            return false;
        }
        long bytes = 0;
        for (LogRecord record : batch) {
            bytes += record.roughBytes();
        }
        return bytes <= MAX_INLINE_BYTES;
    }
}
