/**
 * Asks every broker of a network the same question over the bridges' own connections, and puts the answers together.
 * Start at {@link io.waybill.search.NetworkSearch}. It touches the engine only on the engine's thread, and blocks none.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.search;

import org.jspecify.annotations.NullMarked;
