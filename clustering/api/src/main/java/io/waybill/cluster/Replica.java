package io.waybill.cluster;

import io.waybill.core.port.CommitLog;
import io.waybill.core.record.LogRecord;
import io.waybill.store.FolderImage;
import io.waybill.store.RecordSource;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One node's copy of the broker: its state, store and trace. The store only ever gets committed records. A replica
 * follows until it leads, and leads only once, because a leader's state runs ahead of what is committed. After that it
 * is closed, and the next is recovered from the store.
 */
public interface Replica extends Closeable {
    @FunctionalInterface
    interface Source {
        /** A store of an earlier format stays so until {@code format} allows more. {@code peers} have what is damaged in it. */
        Replica open(IntSupplier format, RecordSource peers) throws IOException;
    }

    /** The last record that the store had when it was opened. */
    long recoveredSequence();

    /** The format in which its store writes. */
    int format();

    /** Null unless the store has it intact. It blocks, and any thread may call. */
    @Nullable
    LogRecord read(long sequence);

    /** Applies and stores committed records, in order of the calls. {@code stored} runs once they are on disk. */
    void follow(List<LogRecord> records, Runnable stored);

    /** Starts the engine on that log, and returns once clients are accepted. */
    void lead(CommitLog log) throws IOException;

    /** Stores the engine's own records, now committed. {@code stored} runs on the engine's thread. */
    void store(List<LogRecord> records, Runnable stored);

    /** Sends the clients away, and returns once all that they were promised is committed, or cannot be. */
    void retire();

    /** Stops the engine at once, from any thread. Nothing more is confirmed or dispatched. */
    void halt();

    /** Whether its store has damage that it has found and not yet repaired. */
    boolean isKnownToBeDamaged();

    FolderImage image() throws IOException;
}
