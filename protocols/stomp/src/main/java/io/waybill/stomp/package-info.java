/**
 * STOMP 1.0, 1.1 and 1.2 over TCP and WebSocket, with ActiveMQ's headers. It may use the core, the transport module and
 * Netty.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.stomp;

import org.jspecify.annotations.NullMarked;
