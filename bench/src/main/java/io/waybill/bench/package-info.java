/**
 * The benchmark's command line, and the order in which brokers take turns. Uses every package below it.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.bench;

import org.jspecify.annotations.NullMarked;
