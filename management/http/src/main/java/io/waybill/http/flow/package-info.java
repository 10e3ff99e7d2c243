/** The HTTP side of flows and mediations: their listing and switches, and the requests that flows answer. */
@NullMarked
package io.waybill.http.flow;

import org.jspecify.annotations.NullMarked;
