/**
 * Text for people: durations and sizes, and text from outside made safe for a log or a terminal.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.core.text;

import org.jspecify.annotations.NullMarked;
