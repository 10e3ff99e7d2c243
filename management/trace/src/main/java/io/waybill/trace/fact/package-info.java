/**
 * What the trace remembers of a record: no body, and names in place of the log's numbers. Plain values.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.trace.fact;

import org.jspecify.annotations.NullMarked;
