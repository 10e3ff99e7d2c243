/**
 * The broker's configuration as plain values. Uses only core; the packages below it read files into these values.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.config;

import org.jspecify.annotations.NullMarked;
