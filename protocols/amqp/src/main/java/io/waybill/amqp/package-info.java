/**
 * The AMQP 1.0 protocol. ProtonJ2 supplies the types and their codec.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.amqp;

import org.jspecify.annotations.NullMarked;
