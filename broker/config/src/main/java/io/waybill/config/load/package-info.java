/**
 * The way into this module: files and flags in, one configuration out.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.config.load;

import org.jspecify.annotations.NullMarked;
