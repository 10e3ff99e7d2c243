/**
 * ActiveMQ's advisory topics, and the watchers that hear the same events.
 */
@NullMarked
package io.waybill.core.engine.feature.advisory;

import org.jspecify.annotations.NullMarked;
