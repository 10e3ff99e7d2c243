package io.waybill.store;

import io.waybill.core.record.LogRecord;
import java.util.Collection;

/** Another copy of the same log, from which damaged records can be had again. */
@FunctionalInterface
public interface RecordSource {

    /** Some of these records, or none if it has none to give now. It blocks, for a bounded time. */
    Collection<LogRecord> fetch(long[] sequences);
}
