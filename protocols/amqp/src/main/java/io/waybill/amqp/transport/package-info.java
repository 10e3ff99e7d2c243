/**
 * AMQP on the channel's event loop: the login and the idle timeouts.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.amqp.transport;

import org.jspecify.annotations.NullMarked;
