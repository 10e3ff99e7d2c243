/**
 * What topics retain for retroactive subscribers.
 */
@NullMarked
package io.waybill.core.engine.feature.retention;

import org.jspecify.annotations.NullMarked;
