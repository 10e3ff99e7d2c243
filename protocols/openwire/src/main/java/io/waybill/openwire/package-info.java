/**
 * OpenWire, the protocol of the stock ActiveMQ clients. {@link io.waybill.openwire.OpenWireProtocol} is the way in:
 * it joins the transport, which moves frames, to the session layer, which speaks to the engine.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.openwire;

import org.jspecify.annotations.NullMarked;
