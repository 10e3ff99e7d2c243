/**
 * Turns a socket's bytes into requests, and frames into bytes. It runs on the event loop.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.amqp.codec;

import org.jspecify.annotations.NullMarked;
