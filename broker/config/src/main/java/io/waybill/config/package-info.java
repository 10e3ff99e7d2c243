/**
 * The broker's configuration as plain values, some of which are core's and security's. The packages below it read files
 * into these values; start at {@link io.waybill.config.load.ConfigLoader}.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.config;

import org.jspecify.annotations.NullMarked;
