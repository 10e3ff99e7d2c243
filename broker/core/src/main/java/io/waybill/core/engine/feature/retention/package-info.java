/**
 * What topics retain for retroactive subscribers and queues keep for replay, and how long an absent subscriber is waited for.
 */
@NullMarked
package io.waybill.core.engine.feature.retention;

import org.jspecify.annotations.NullMarked;
