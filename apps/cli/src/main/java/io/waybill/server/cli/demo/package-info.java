/**
 * What {@code waybill demo} plays: real ActiveMQ clients against a throw-away broker.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.server.cli.demo;

import org.jspecify.annotations.NullMarked;
