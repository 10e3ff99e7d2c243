/**
 * What the log holds: every decision of the engine, with its time, actor and reason. Plain values.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.core.record;

import org.jspecify.annotations.NullMarked;
