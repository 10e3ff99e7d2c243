/**
 * The half of a bridge that hears a peer's demand and sends it messages. Start at {@link
 * io.waybill.bridge.sending.OutboundBridge}. All of it runs on the engine's thread.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.bridge.sending;

import org.jspecify.annotations.NullMarked;
