/**
 * The history files: their format, their indexes, and how long they stay. It touches only the trace's folder.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.trace.history;

import org.jspecify.annotations.NullMarked;
