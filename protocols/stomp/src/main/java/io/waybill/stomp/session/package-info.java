/**
 * A STOMP connection's subscriptions, acknowledgements and transactions, put to the engine. All of it runs on the
 * engine thread, and none of it touches bytes or Netty.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.stomp.session;

import org.jspecify.annotations.NullMarked;
