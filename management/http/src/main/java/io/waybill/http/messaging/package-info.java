/**
 * Sending and receiving over HTTP, where each request is a client of the engine: the API's sends and leases, and ActiveMQ's {@code /api/message}. The bodies of requests for flows are read here too.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.http.messaging;

import org.jspecify.annotations.NullMarked;
