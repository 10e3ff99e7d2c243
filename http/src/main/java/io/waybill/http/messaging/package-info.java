/**
 * Sending and receiving over HTTP, where each request is a client of the engine. May use http.call and core.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.http.messaging;

import org.jspecify.annotations.NullMarked;
