/**
 * The routes that tools and scripts made for ActiveMQ Classic call: Jolokia, the XML pages and {@code /api/message}.
 * They keep ActiveMQ's shapes, so they are outside the API's OpenAPI document.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.http.classic;

import org.jspecify.annotations.NullMarked;
