package io.waybill.openwire.transport;

import io.waybill.openwire.codec.Outbound;
import io.waybill.openwire.codec.WireFormat;
import io.waybill.transport.EngineEnd;

/** The engine thread's end of an OpenWire connection. */
public final class Wire extends EngineEnd<Outbound> {

    private final SocketHandler socket;

    Wire(SocketHandler socket) {
        super(socket);
        this.socket = socket;
    }

    /** The terms that were agreed before the first request came. */
    public WireFormat format() {
        return socket.agreed();
    }
}
