/**
 * Bridges to other brokers: dialling, accepting, and what operators are told. Start at {@link
 * io.waybill.bridge.BrokerNetwork}. It may use the core, security, the configuration's model, OpenWire and Netty.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.bridge;

import org.jspecify.annotations.NullMarked;
