/**
 * Starts the trace and joins its parts. Start at {@link io.waybill.trace.Trace}; callers use {@code trace.api}.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.trace;

import org.jspecify.annotations.NullMarked;
