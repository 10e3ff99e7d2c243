package io.waybill.trace.recording;

import io.waybill.core.policy.TracePolicy;
import io.waybill.core.record.LogRecord;
import io.waybill.store.TailableLog;
import io.waybill.store.disk.Disk;
import io.waybill.trace.fact.BacklogRef;
import io.waybill.trace.fact.Fact;
import io.waybill.trace.history.Clocks;
import io.waybill.trace.history.HistoryStore;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes every committed record into the history, in order: from the inbox if it can, and otherwise from the store.
 * What neither has becomes a gap. It is good until its first failure; a new one goes on from what is on disk.
 */
final class Recorder implements Closeable {

    private static final Logger LOG = LoggerFactory.getLogger(Recorder.class);

    /** The store keeps its segments until the history is synced, so syncs are as rare as keeping them allows. */
    private static final long SYNC_AFTER_MS = 5_000;

    private static final long SYNC_AFTER_BYTES = 48 << 20;
    private static final long TRIM_AFTER_MS = 100;
    private static final int MAX_STORE_READS_PER_ROUND = 128;

    record Surroundings(
            Disk disk,
            TracePolicy policy,
            TailableLog log,
            Clocks clocks,
            RecordingProgress progress,
            FactListener audience) {}

    private final Surroundings around;
    private final HistoryStore archive;
    private final FactExtractor translator;
    private List<Fact> news = new ArrayList<>();
    private boolean listening;
    private long next;
    private long syncedUntil;
    private long unsyncedLogBytes;
    private long syncedAtMs;
    private long trimmedAtMs;

    Recorder(Surroundings around, List<BacklogRef> existing, long committedUntil) throws IOException {
        this.around = around;
        this.syncedAtMs = around.clocks().elapsedMs().getAsLong();
        this.trimmedAtMs = syncedAtMs - TRIM_AFTER_MS;
        this.archive = new HistoryStore(
                around.disk(), around.policy(), around.log()::wantedFreeBytes, committedUntil, around.clocks());
        this.translator = new FactExtractor(
                new NameRegistry(existing, archive::history), around.policy().search(), this::add, archive::addName);
        this.next = archive.writtenUntil();
        this.syncedUntil = next;
        around.log().keepFrom(next);
    }

    /** Does a bounded amount of work, and returns whether there is more to do at once. */
    boolean record(BatchQueue.Load load) throws IOException {
        listening = around.audience().isListening();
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
        archive.seal();
    }

    @Override
    public void close() throws IOException {
        archive.close();
    }

    /** Returns whether it has got as far towards this sequence as the store can take it. */
    private boolean catchUp(long until) throws IOException {
        for (int reads = 0; next < until; reads++) {
            if (reads == MAX_STORE_READS_PER_ROUND) {
                return false;
            }
            List<LogRecord> records = readOn();
            if (records.isEmpty() || records.get(0).sequence() >= until) {
                break;
            }
            recordAll(records.subList(
                    0, (int) Math.min(records.size(), until - records.get(0).sequence())));
        }
        return true;
    }

    private List<LogRecord> readOn() {
        try {
            return around.log().readOn(next);
        } catch (IOException e) {
            LOG.warn("The trace cannot read the log from record {}: {}", next, e.getMessage());
            return List.of();
        }
    }

    private void recordAll(List<LogRecord> records) throws IOException {
        for (LogRecord record : records) {
            if (record.sequence() < next) {
                continue;
            }
            // A new history simply starts where the log does.
            if (record.sequence() > next && next > 1) {
                LOG.warn("The trace has a gap of {} records, which the log no longer has", record.sequence() - next);
                archive.flush();
                translator.gapBefore(record, archive.latestMs());
            }
            translator.translate(record);
            unsyncedLogBytes += BatchQueue.bytesOf(record);
            next = record.sequence() + 1;
            archive.endRecord(record.sequence());
        }
    }

    private void add(Fact fact) {
        archive.add(fact);
        if (listening) {
            news.add(fact);
        }
    }

    private void tend(boolean hurried) throws IOException {
        long nowMs = around.clocks().elapsedMs().getAsLong();
        boolean syncs =
                unsyncedLogBytes >= SYNC_AFTER_BYTES || (next > syncedUntil && nowMs - syncedAtMs >= SYNC_AFTER_MS);
        boolean trims = nowMs - trimmedAtMs >= TRIM_AFTER_MS;
        if (syncs) {
            archive.sync();
            syncedUntil = next;
            unsyncedLogBytes = 0;
            syncedAtMs = nowMs;
            around.log().keepFrom(next);
        } else if (hurried || !news.isEmpty()) {
            archive.flush();
        }
        if (trims) {
            archive.trim();
            trimmedAtMs = nowMs;
        }
        around.progress().publish(archive.history());
        if (!news.isEmpty()) {
            around.audience().hear(news);
            news = new ArrayList<>();
        }
    }
}
