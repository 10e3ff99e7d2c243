/**
 * Messages on their way between this broker and another, which must arrive once and in order.
 */
@NullMarked
package io.waybill.core.engine.feature.transfer;

import org.jspecify.annotations.NullMarked;
