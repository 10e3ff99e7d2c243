/**
 * How the process writes lines for people: the log's set-up, and the escaping of text that came from outside.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.server.cli.log;

import org.jspecify.annotations.NullMarked;
