/**
 * The one interface through which the store touches files, and its real implementation.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.store.disk;

import org.jspecify.annotations.NullMarked;
