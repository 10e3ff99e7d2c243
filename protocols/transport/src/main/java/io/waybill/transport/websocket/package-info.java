/**
 * Carries a protocol over WebSocket. What stands behind it in the pipeline sees a plain stream of bytes.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.transport.websocket;

import org.jspecify.annotations.NullMarked;
