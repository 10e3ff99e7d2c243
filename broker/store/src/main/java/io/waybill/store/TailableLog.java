package io.waybill.store;

import io.waybill.core.record.LogRecord;
import java.io.IOException;
import java.util.List;

/** What the store offers to one reader that follows the log at its own pace, as the trace does. Any thread may call. */
public interface TailableLog {

    /** Asks that records from here on outlive checkpoints. They do so within a bound, and while the disk has room. */
    void keepFrom(long sequence);

    /**
     * Some consecutive, committed records. They start at this sequence, or later if it is no longer kept. There are
     * none if the log has nothing from there on.
     */
    List<LogRecord> readOn(long sequence) throws IOException;

    /** How much of the disk others must leave free, so that they never cause a send to be refused. */
    long wantedFreeBytes();
}
