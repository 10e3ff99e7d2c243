/**
 * Bridges to other brokers: dialling, accepting, and what operators are told. Start at {@link
 * io.waybill.bridge.BrokerNetwork}. It may use the core, security, the configuration's model and OpenWire. Sockets, threads, timers and
 * the clock come from outside, through {@link io.waybill.bridge.PeerSockets} and {@link
 * io.waybill.bridge.link.LocalBroker}, so that a test can run a network on one thread.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.bridge;

import org.jspecify.annotations.NullMarked;
