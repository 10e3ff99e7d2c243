/**
 * AMQP 1.0 messages, with no connection. {@link io.waybill.amqpmessage.AmqpMessageReader} makes a message of a sender's
 * bytes, and {@link io.waybill.amqpmessage.OutboundAmqpMessage} the bytes of one delivery. What the broker has not
 * changed is copied and never encoded anew, so that it keeps its exact types.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.amqpmessage;

import org.jspecify.annotations.NullMarked;
