/**
 * What every route needs: a request's parameters, the way to the engine's thread and back, and the forms of an answer.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.http.call;

import org.jspecify.annotations.NullMarked;
