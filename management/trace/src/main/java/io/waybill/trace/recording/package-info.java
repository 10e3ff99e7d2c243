/**
 * The way from the committed log into the history, on the trace's own thread.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.trace.recording;

import org.jspecify.annotations.NullMarked;
