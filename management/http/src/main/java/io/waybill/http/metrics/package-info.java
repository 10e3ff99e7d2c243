/**
 * The broker's numbers as Prometheus text, on Micrometer, which the first scrape loads.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.http.metrics;

import org.jspecify.annotations.NullMarked;
