/**
 * A connection's sessions, links, credit and transactions, put to the engine. All of it runs on the engine's thread.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.amqp.session;

import org.jspecify.annotations.NullMarked;
