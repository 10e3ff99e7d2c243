/**
 * The load generator: producers and consumers on the stock ActiveMQ client. Uses only the check package.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.bench.load;

import org.jspecify.annotations.NullMarked;
