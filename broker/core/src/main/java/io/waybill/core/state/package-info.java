/**
 * Hard state, which changes only by applying records. Uses messages and records, and decides nothing.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.core.state;

import org.jspecify.annotations.NullMarked;
