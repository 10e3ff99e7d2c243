/**
 * Answers questions from the history and the engine's present state, and puts the answers into words.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.trace.search;

import org.jspecify.annotations.NullMarked;
