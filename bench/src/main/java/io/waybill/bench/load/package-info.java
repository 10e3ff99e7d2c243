/**
 * The load generator: producers and consumers on the stock ActiveMQ client, and a STOMP producer. Uses only the check
 * package.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.bench.load;

import org.jspecify.annotations.NullMarked;
