/**
 * Bytes to requests and replies to bytes, messages included. All that a client sends is checked here, so that the
 * engine thread gets only well-formed requests. It knows the core's message model and Netty's buffers.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.stomp.codec;

import org.jspecify.annotations.NullMarked;
