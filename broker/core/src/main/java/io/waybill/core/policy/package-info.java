/**
 * What an operator can decide for a destination. Plain values that use only the message package.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.core.policy;

import org.jspecify.annotations.NullMarked;
