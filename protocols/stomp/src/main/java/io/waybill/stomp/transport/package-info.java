/**
 * STOMP on the channel's event loop. {@link io.waybill.transport} carries the
 * frames to and from the engine thread. This package knows the codec and Netty, and nothing of the engine.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.stomp.transport;

import org.jspecify.annotations.NullMarked;
