/**
 * The command line: its words, its exit statuses and the process's signals.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.server.cli;

import org.jspecify.annotations.NullMarked;
