/**
 * Logins through JAAS. It alone uses ActiveMQ's login modules, which existing login.config files name.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.security.jaas;

import org.jspecify.annotations.NullMarked;
