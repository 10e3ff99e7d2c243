/**
 * What the rest of the broker sees of the trace: the search, and its answers as plain values.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.trace;

import org.jspecify.annotations.NullMarked;
