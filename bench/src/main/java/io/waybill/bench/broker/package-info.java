/**
 * Configures, starts, pauses and kills broker processes. Uses no other package.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.bench.broker;

import org.jspecify.annotations.NullMarked;
