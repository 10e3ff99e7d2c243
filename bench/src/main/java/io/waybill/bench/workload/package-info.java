/**
 * What is measured and against which target. Uses the load, broker, check and report packages.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.bench.workload;

import org.jspecify.annotations.NullMarked;
