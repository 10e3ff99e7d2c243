/**
 * What {@code waybill store} does to whole data folders: the store and the trace together.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.server.cli.store;

import org.jspecify.annotations.NullMarked;
