/**
 * One backlog at a time: its groups, the choice of a consumer, retries, expiry and selectors. It knows a consumer only as a
 * {@link io.waybill.core.engine.queue.ConsumerPort}.
 */
@NullMarked
package io.waybill.core.engine.queue;

import org.jspecify.annotations.NullMarked;
