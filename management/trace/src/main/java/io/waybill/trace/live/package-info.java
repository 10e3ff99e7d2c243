/**
 * Events as they happen, for followers and for the JSON log.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.trace.live;

import org.jspecify.annotations.NullMarked;
