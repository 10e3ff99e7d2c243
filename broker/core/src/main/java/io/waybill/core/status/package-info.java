/**
 * What the engine tells operators of its live state. Plain values; times are UTC milliseconds, and 0 is never.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.core.status;

import org.jspecify.annotations.NullMarked;
