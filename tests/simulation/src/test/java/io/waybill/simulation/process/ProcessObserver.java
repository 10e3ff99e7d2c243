package io.waybill.simulation.process;

import io.waybill.core.record.LogRecord;

/** Looks into a broker's process. */
public interface ProcessObserver {

    void logged(LogRecord record);

    /** A checkpoint that stands in for the records up to this one is durable. */
    default void checkpointed(long sequence) {}

    /** What the engine has done in one turn, callback or step of a client. */
    default void worked(long units, long records) {}
}
