/**
 * How the broker's answers look to a person: tables, timelines and progress. Whatever came from outside is shown as
 * text and cannot drive the terminal.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.server.cli.text;

import org.jspecify.annotations.NullMarked;
