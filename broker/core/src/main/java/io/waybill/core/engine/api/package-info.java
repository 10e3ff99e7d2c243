/**
 * What a protocol sees of the engine: sessions, subscribers, transactions, deliveries, their listeners, and refusals.
 */
@NullMarked
package io.waybill.core.engine.api;

import org.jspecify.annotations.NullMarked;
