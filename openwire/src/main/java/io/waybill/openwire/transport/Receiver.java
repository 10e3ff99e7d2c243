package io.waybill.openwire.transport;

import io.waybill.openwire.codec.Request;
import java.util.List;

/** What a {@link Wire} reports to. Every call is on the engine thread. */
public interface Receiver {

    /** Requests, in the order they arrived. */
    void received(List<Request> requests);

    /** The socket has closed, for whatever reason. This is the last call. */
    void disconnected();
}
