/**
 * Wires the store, the engine and the listeners into a running broker.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.server.broker;

import org.jspecify.annotations.NullMarked;
