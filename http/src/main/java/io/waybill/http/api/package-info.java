/**
 * The table of the API's routes, and those that inspect, operate and search. May use the rest of http, core and trace.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.http.api;

import org.jspecify.annotations.NullMarked;
