/**
 * What operators see and do: actions, listings, explanations, stalls and figures. Nothing in the engine's layers uses it.
 */
@NullMarked
package io.waybill.core.engine.admin;

import org.jspecify.annotations.NullMarked;
