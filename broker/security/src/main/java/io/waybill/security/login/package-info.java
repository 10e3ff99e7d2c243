/**
 * Checks logins on threads of its own, slows the wrong ones, and adds up each user's rights.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.security.login;

import org.jspecify.annotations.NullMarked;
