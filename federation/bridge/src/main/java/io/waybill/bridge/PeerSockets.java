package io.waybill.bridge;

import io.waybill.config.NetworkConnector.Address;
import io.waybill.openwire.transport.PeerSocket;
import java.util.function.Consumer;

/** Opens connections to other brokers. */
public interface PeerSockets {

    /**
     * Does not block, and calls exactly one of the two.
     *
     * @param connected called on any thread before anything is read, and after any TLS handshake
     * @param failed called on any thread, with a clause for an operator
     */
    void connect(Address address, PeerSocket.Listener connected, Consumer<String> failed);
}
