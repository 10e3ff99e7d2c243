/**
 * What a broker and its node of a cluster ask of each other. It lets the server and the API know nothing of Ratis,
 * which only a node loads.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.cluster;

import org.jspecify.annotations.NullMarked;
