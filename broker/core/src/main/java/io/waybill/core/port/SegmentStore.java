package io.waybill.core.port;

import io.waybill.core.message.Message;
import io.waybill.core.record.LogRecord;
import io.waybill.core.state.Snapshot;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps committed messages until no checkpoint names them. Callbacks run later, on the engine's thread. */
public interface SegmentStore {

    /** Reads committed messages and dead-letter notes. One is missing if it was settled meanwhile, or is damaged. */
    void read(long[] sequences, Consumer<Map<Long, LogRecord>> done);

    /** How many more bytes new messages may take. What draining the broker needs is already set aside. */
    long roomBytes();

    /**
     * Starts to write a large message's body ahead of its record, so that other records need not wait behind it.
     *
     * @return false if it does not; otherwise {@code done} runs when it has, or has given up
     */
    default boolean writeAhead(Message message, Runnable done) {
        return false;
    }

    /** Whether a node of the first release may have to read what it writes. */
    default boolean keepsFirstFormat() {
        return false;
    }

    /** Null unless the log cannot be written although the disk has room. */
    default @Nullable String writeFailure() {
        return null;
    }

    /** The records that it has found unreadable: for each run, its first sequence mapped to the one after its last. */
    default NavigableMap<Long, Long> damagedRecords() {
        return Collections.emptyNavigableMap();
    }

    /** Whether a checkpoint would now be worth its cost, given what the backlogs hold. */
    boolean wantsCheckpoint(long entries, long diskBytes);

    /** From now on it wants a checkpoint of whatever is unsaved, so that the next start depends on no log. */
    default void stopping() {}

    /** Writes a checkpoint of records already handed to the log. {@code done} means the snapshot is no longer read. */
    void checkpoint(Snapshot snapshot, Runnable done);
}
