/**
 * XA branches, which any session of their user may join, prepare and decide.
 */
@NullMarked
package io.waybill.core.engine.feature.xa;

import org.jspecify.annotations.NullMarked;
