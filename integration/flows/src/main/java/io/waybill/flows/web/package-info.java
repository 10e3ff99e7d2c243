/** The flows that begin with {@code platform-http:}, which the broker's own HTTP port serves. */
@NullMarked
package io.waybill.flows.web;

import org.jspecify.annotations.NullMarked;
