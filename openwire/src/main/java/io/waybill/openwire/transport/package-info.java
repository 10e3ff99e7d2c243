/**
 * Carries commands between a socket and the engine thread: framing, the handshake, keep-alives and back pressure.
 *
 * <p>The channel's event loop does all codec work. Requests go to the engine thread as one batch for each burst of
 * reads, and what the broker sends comes back as one batch for each turn. The two threads may be the same. This
 * package knows the codec and Netty, and nothing of the engine.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.openwire.transport;

import org.jspecify.annotations.NullMarked;
