/**
 * The half of a bridge that tells a peer of this broker's consumers and takes its messages. Start at {@link
 * io.waybill.bridge.receiving.InboundBridge}. All of it runs on the engine's thread.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.bridge.receiving;

import org.jspecify.annotations.NullMarked;
