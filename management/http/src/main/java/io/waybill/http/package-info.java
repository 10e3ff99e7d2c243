/**
 * The broker's HTTP listener, on Vert.x, with its guard, its probes and the console's files. Start at {@link io.waybill.http.RootRouter}.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.http;

import org.jspecify.annotations.NullMarked;
