/**
 * Builds the engine from its layers, and runs its turns. Each layer uses only those below it: admin, feature, session,
 * routing, queue, runtime and api. None has a thread, a lock, a clock, randomness or I/O of its own.
 */
@NullMarked
package io.waybill.core.engine;

import org.jspecify.annotations.NullMarked;
