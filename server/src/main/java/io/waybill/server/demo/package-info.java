/**
 * What {@code waybill demo} plays: real ActiveMQ clients against a throw-away broker. The only package of the server
 * that uses ActiveMQ's client.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.server.demo;

import org.jspecify.annotations.NullMarked;
