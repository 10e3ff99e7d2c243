/**
 * What both halves of a bridge share: the link to the peer, its rules and its counters. All of it belongs to the
 * engine's thread.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.bridge.link;

import org.jspecify.annotations.NullMarked;
