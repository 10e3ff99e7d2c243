/**
 * OpenWire frames to commands and back, for wire versions 1 to 12 in the loose encoding with the cache off, in which
 * no frame depends on an earlier one. Uses Netty's buffers and the core's message model, and knows nothing of sockets
 * or the engine. It never loads a class that a frame names.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.openwire.codec;

import org.jspecify.annotations.NullMarked;
