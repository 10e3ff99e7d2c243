/**
 * The commands that talk to a running broker, through its HTTP API alone. {@code serve} loads none of this.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.server.cli.client;

import org.jspecify.annotations.NullMarked;
