/**
 * The sends and subscriptions of flows and mediations.
 */
@NullMarked
package io.waybill.core.engine.feature.mediation;

import org.jspecify.annotations.NullMarked;
