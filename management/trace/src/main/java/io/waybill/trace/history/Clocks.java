package io.waybill.trace.history;

import java.util.function.LongSupplier;

/**
 * The trace's two kinds of time.
 *
 * @param wallMs UTC milliseconds, which can be wrong and can jump
 * @param elapsedMs milliseconds from any start, which setting the time of day does not change
 */
public record Clocks(LongSupplier wallMs, LongSupplier elapsedMs) {}
