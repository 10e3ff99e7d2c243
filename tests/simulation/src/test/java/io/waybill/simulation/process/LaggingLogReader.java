package io.waybill.simulation.process;

import io.waybill.core.record.LogRecord;
import io.waybill.simulation.disk.UnreadableSectorException;
import io.waybill.store.TailableLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** Reads the log as the trace does, which keeps segments from compaction for as long as it lags. */
final class LaggingLogReader {

    private final TailableLog log;
    private long next;

    LaggingLogReader(TailableLog log, long from) {
        this.log = log;
        this.next = from;
        log.keepFrom(from);
    }

    void readOn() {
        try {
            List<LogRecord> records = log.readOn(next);
            for (int i = 0; i < records.size(); i++) {
                long sequence = records.get(i).sequence();
                if (i == 0 ? sequence < next : sequence != next) {
                    throw new AssertionError("the follower wanted record " + next + " and got " + sequence);
                }
                next = sequence + 1;
            }
            log.keepFrom(next);
        } catch (UnreadableSectorException e) {
            next++;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
