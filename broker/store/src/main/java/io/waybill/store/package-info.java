/**
 * The local store: one log of segment files, a checkpoint, and compaction. Its threads are given to it.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.store;

import org.jspecify.annotations.NullMarked;
