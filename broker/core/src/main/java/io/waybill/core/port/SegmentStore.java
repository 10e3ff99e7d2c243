package io.waybill.core.port;

import io.waybill.core.record.LogRecord;
import io.waybill.core.state.Snapshot;
import java.util.Map;
import java.util.function.Consumer;

/** Keeps committed messages until no checkpoint names them. Callbacks run later, on the engine's thread. */
public interface SegmentStore {

    /** Reads committed messages and dead-letter notes. One that was settled meanwhile may be missing. */
    void read(long[] sequences, Consumer<Map<Long, LogRecord>> done);

    /** How many more bytes new messages may take. What draining the broker needs is already set aside. */
    long roomBytes();

    /** Whether a checkpoint would now be worth its cost, given what the backlogs hold. */
    boolean wantsCheckpoint(long entries, long diskBytes);

    /** Writes a checkpoint of records already handed to the log. {@code done} means the snapshot is no longer read. */
    void checkpoint(Snapshot snapshot, Runnable done);
}
