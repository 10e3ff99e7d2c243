/**
 * What every source of configuration shares: the settings as they accumulate, and the syntax of sizes and addresses.
 * Knows no file format.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.config.settings;

import org.jspecify.annotations.NullMarked;
