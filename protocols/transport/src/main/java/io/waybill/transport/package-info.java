/**
 * Carries any protocol's frames between a socket and the engine thread, with back pressure both ways.
 *
 * <p>A connection has a {@link io.waybill.transport.SocketEndpoint} on its event loop, which does all codec work, and
 * an {@link io.waybill.transport.EngineEndpoint} on the engine thread. Requests cross as one batch for each burst of
 * reads, and what the broker sends comes back as one batch for each turn. The two threads may be the same. This package
 * knows Netty, and nothing of the engine or of any protocol. It is tested through the protocols.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.transport;

import org.jspecify.annotations.NullMarked;
