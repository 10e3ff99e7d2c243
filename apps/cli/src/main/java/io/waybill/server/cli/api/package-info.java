/**
 * The command line's end of the HTTP API. It knows a broker only by its URL.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.server.cli.api;

import org.jspecify.annotations.NullMarked;
