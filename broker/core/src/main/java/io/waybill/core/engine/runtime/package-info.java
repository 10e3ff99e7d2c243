/**
 * What every layer stands on: the journal, timers, the durability gate, reading messages, capacity and events.
 */
@NullMarked
package io.waybill.core.engine.runtime;

import org.jspecify.annotations.NullMarked;
