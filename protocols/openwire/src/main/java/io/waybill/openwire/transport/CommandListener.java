package io.waybill.openwire.transport;

import io.waybill.openwire.codec.OpenWireRequest;
import io.waybill.transport.SocketListener;

/** What takes an OpenWire connection's requests, on the engine thread. */
public interface CommandListener extends SocketListener<OpenWireRequest> {}
