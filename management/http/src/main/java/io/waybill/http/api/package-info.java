/**
 * The table of the API's routes, and those that inspect, operate and search. Start at {@link io.waybill.http.api.Endpoints}.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.http.api;

import org.jspecify.annotations.NullMarked;
