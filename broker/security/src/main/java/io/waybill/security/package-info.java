/**
 * Who a client is, and what it may do. The protocols and HTTP log in here, and the engine enforces the rights. May use
 * core.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.security;

import org.jspecify.annotations.NullMarked;
