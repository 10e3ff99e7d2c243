/**
 * What the engine needs from the world: a log, a store and a clock. Others implement these.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.core.port;

import org.jspecify.annotations.NullMarked;
