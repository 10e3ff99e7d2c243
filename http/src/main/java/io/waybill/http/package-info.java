/**
 * The broker's HTTP endpoints, on Vert.x. May use core.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.http;

import org.jspecify.annotations.NullMarked;
