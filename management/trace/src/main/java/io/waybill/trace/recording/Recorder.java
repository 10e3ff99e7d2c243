package io.waybill.trace.recording;

import io.waybill.core.record.LogRecord;
import io.waybill.trace.fact.Fact;
import io.waybill.trace.history.HistoryStore;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes every committed record into the history, in order: from the queue if it can, and otherwise from the store.
 * What neither has becomes a gap. It is good until its first failure; a new one goes on from what is on disk.
 */
final class Recorder implements Closeable {

    private static final Logger LOG = LoggerFactory.getLogger(Recorder.class);

    /** The store keeps its segments until the history is synced, so syncs are as rare as keeping them allows. */
    private static final long SYNC_AFTER_MS = 5_000;

    private static final long SYNC_AFTER_BYTES = 48 << 20;
    private static final long TRIM_AFTER_MS = 100;
    private static final int MAX_STORE_READS_PER_ROUND = 128;

    private final RecorderLoop.Environment environment;
    private final RecordingProgress progress;
    private final HistoryStore store;
    private final FactExtractor extractor;
    private List<Fact> news = new ArrayList<>();
    private boolean listening;
    private long next;
    /** How many records from {@link #next} on it has given up reading. */
    private long skipped;

    private long syncedUntil;
    private long unsyncedLogBytes;
    private long syncedAtMs;
    private long trimmedAtMs;

    Recorder(RecorderLoop.Environment environment, RecordingProgress progress, long committedUntil) throws IOException {
        this.progress = progress;
        this.environment = environment;
        this.syncedAtMs = environment.clocks().elapsedMs().getAsLong();
        this.trimmedAtMs = syncedAtMs - TRIM_AFTER_MS;
        this.store = new HistoryStore(
                environment.folder().open(),
                environment.policy(),
                environment.log()::wantedFreeBytes,
                committedUntil,
                environment.clocks());
        this.extractor = new FactExtractor(
                new NameRegistry(environment.existing(), store::history),
                environment.policy().search(),
                this::add,
                store::addName);
        this.next = store.writtenUntil();
        this.syncedUntil = next;
        environment.log().keepFrom(next);
    }

    /** Does a bounded amount of work, and returns whether there is more to do at once. */
    boolean record(BatchQueue.Drained load) throws IOException {
        listening = environment.listener().isListening();
        boolean keepsUp = true;
        for (int i = 0; i < load.batches().size() && keepsUp; i++) {
            List<LogRecord> batch = load.batches().get(i);
            keepsUp = catchUp(batch.get(0).sequence());
            if (keepsUp) {
                recordAll(batch);
            }
        }
        keepsUp = keepsUp && catchUp(load.committedUntil());
        tend(load.hurried());
        return !keepsUp;
    }

    void seal() throws IOException {
        store.seal();
    }

    @Override
    public void close() throws IOException {
        store.close();
    }

    /** Returns whether it has got as far towards this sequence as the store can take it. */
    private boolean catchUp(long until) throws IOException {
        for (int reads = 0; next < until; reads++) {
            if (reads == MAX_STORE_READS_PER_ROUND) {
                return false;
            }
            long from = next + skipped;
            if (from >= until) {
                break;
            }
            List<LogRecord> records;
            try {
                records = environment.log().readOn(from);
            } catch (IOException e) {
                skipUnreadable(from, e);
                continue;
            }
            if (records.isEmpty() || records.get(0).sequence() >= until) {
                break;
            }
            recordAll(records.subList(
                    0, (int) Math.min(records.size(), until - records.get(0).sequence())));
        }
        return true;
    }

    /** A failing disk can take seconds over each read, so the steps double. */
    private void skipUnreadable(long from, IOException cause) {
        if (skipped == 0) {
            LOG.warn("The trace cannot read the log at record {} ({}), and goes on after it", from, cause.getMessage());
        }
        skipped = 2 * skipped + 1;
    }

    private void recordAll(List<LogRecord> records) throws IOException {
        for (LogRecord record : records) {
            if (record.sequence() < next) {
                continue;
            }
            // A new history simply starts where the log does.
            if (record.sequence() > next && next > 1) {
                if (skipped == 0) {
                    LOG.warn(
                            "The trace has a gap of {} records, which are damaged or no longer in the log",
                            record.sequence() - next);
                }
                store.flush();
                extractor.gapBefore(record, store.latestMs());
            }
            extractor.translate(record);
            unsyncedLogBytes += BatchQueue.bytesOf(record);
            next = record.sequence() + 1;
            skipped = 0;
            store.endRecord(record.sequence());
        }
    }

    private void add(Fact fact) {
        store.add(fact);
        if (listening) {
            news.add(fact);
        }
    }

    private void tend(boolean hurried) throws IOException {
        long nowMs = environment.clocks().elapsedMs().getAsLong();
        boolean syncs =
                unsyncedLogBytes >= SYNC_AFTER_BYTES || (next > syncedUntil && nowMs - syncedAtMs >= SYNC_AFTER_MS);
        boolean trims = nowMs - trimmedAtMs >= TRIM_AFTER_MS;
        if (syncs) {
            store.sync();
            syncedUntil = next;
            unsyncedLogBytes = 0;
            syncedAtMs = nowMs;
            environment.log().keepFrom(next);
        } else if (hurried || !news.isEmpty()) {
            store.flush();
        }
        if (trims) {
            store.trim();
            trimmedAtMs = nowMs;
        }
        progress.publish(store.history());
        if (!news.isEmpty()) {
            environment.listener().hear(news);
            news = new ArrayList<>();
        }
    }
}
