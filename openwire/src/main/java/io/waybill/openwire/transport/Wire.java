package io.waybill.openwire.transport;

import io.waybill.openwire.codec.Outbound;
import io.waybill.socket.EngineEnd;

/** The engine thread's end of an OpenWire connection. */
public final class Wire extends EngineEnd<Outbound> {

    Wire(SocketHandler socket) {
        super(socket);
    }
}
