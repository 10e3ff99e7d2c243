/**
 * The single-threaded engine that decides. It has no threads, locks, I/O, clock or randomness of its own.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.core.engine;

import org.jspecify.annotations.NullMarked;
