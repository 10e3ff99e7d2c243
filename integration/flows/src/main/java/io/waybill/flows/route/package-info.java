/** The Camel context, and the loading of route files into it. */
@NullMarked
package io.waybill.flows.route;

import org.jspecify.annotations.NullMarked;
