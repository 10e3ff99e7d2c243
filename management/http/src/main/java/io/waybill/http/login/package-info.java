/**
 * Finds out who calls, on a broker that has users.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.http.login;

import org.jspecify.annotations.NullMarked;
