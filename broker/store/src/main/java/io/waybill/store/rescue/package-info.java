/**
 * Verifies a store that may be damaged, and writes what is left of it into a new one. Start at {@link
 * io.waybill.store.rescue.StoreVerifier}. Nothing here writes to the store that it reads, and no running broker uses
 * it.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.store.rescue;

import org.jspecify.annotations.NullMarked;
