/**
 * Waybill's public Java API. Start at {@link io.waybill.Waybill}.
 *
 * <p>Every package below this one is internal, and changes without notice.
 */
@NullMarked
package io.waybill;

import org.jspecify.annotations.NullMarked;
