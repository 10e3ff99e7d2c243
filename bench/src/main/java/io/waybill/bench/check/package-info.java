/**
 * Finds lost, duplicated and reordered messages. Plain arithmetic that uses no other package.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.bench.check;

import org.jspecify.annotations.NullMarked;
