/**
 * OpenWire on the channel's event loop: framing, the handshake and keep-alives. {@link io.waybill.transport} carries
 * the commands to and from the engine thread. This package knows the codec and Netty, and nothing of the engine.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.openwire.transport;

import org.jspecify.annotations.NullMarked;
