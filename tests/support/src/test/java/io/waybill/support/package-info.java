/**
 * What the tests of the packaged product are written with. It knows a broker only by its command line, its sockets, its
 * log and its data folder.
 *
 * <p>Start with {@link io.waybill.support.EndToEnd}.
 */
package io.waybill.support;
