/**
 * What the configuration says of users and rights.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.security.settings;

import org.jspecify.annotations.NullMarked;
