/**
 * Metrics, their targets and the Markdown report. Uses no other package.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.bench.report;

import org.jspecify.annotations.NullMarked;
