/**
 * The sends of a migration from another broker.
 */
@NullMarked
package io.waybill.core.engine.feature.migration;

import org.jspecify.annotations.NullMarked;
