/**
 * The protocol-neutral message and its addresses. Plain values that use only the JDK.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.core.message;

import org.jspecify.annotations.NullMarked;
