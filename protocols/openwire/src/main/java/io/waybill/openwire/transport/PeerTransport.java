package io.waybill.openwire.transport;

import io.waybill.openwire.codec.PeerFrame;
import io.waybill.openwire.codec.WireFormat;
import io.waybill.transport.EngineEndpoint;
import org.jspecify.annotations.Nullable;

/** The engine thread's end of a connection to another broker. */
public final class PeerTransport extends EngineEndpoint<PeerFrame> {

    private final PeerSocket socket;

    PeerTransport(PeerSocket socket) {
        super(socket);
        this.socket = socket;
    }

    /** What a broker that was dialled has said of itself. Known before its first frame arrives. */
    public WireFormat.Provider provider() {
        return socket.provider;
    }

    /** Why this side closed the socket, if it did so by itself. */
    public @Nullable String fault() {
        return socket.fault;
    }
}
