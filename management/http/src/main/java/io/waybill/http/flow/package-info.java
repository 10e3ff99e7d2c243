/** The HTTP side of flows and mediations: listing, stopping and starting them, and the requests that flows answer. */
@NullMarked
package io.waybill.http.flow;

import org.jspecify.annotations.NullMarked;
