/**
 * The bytes on disk, as docs/internals/storage.md describes them. A released format must stay readable.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.store.format;

import org.jspecify.annotations.NullMarked;
