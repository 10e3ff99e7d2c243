/**
 * The {@code vm://} scheme of ActiveMQ's client, which finds it through META-INF/services. Nothing else refers to this
 * package, so the client is needed only by those who use it.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.embedded.vm;

import org.jspecify.annotations.NullMarked;
