package io.waybill.core.engine.runtime;

import io.waybill.core.record.LogRecord;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Entry;
import org.jspecify.annotations.Nullable;

/**
 * A message has expired, has been dead-lettered, or both.
 *
 * @param cached its record, if that was on the heap and so may be nowhere else
 */
public record Departure(Backlog from, Entry entry, @Nullable LogRecord cached, boolean expired, boolean deadLettered) {}
