package io.waybill.transport;

import java.util.List;

/** What a {@link SocketEndpoint} reports to. Every call is on the engine thread. */
public interface SocketListener<I> {

    /** Requests, in the order they arrived. */
    void received(List<I> requests);

    /** The socket has closed, for whatever reason. This is the last call. */
    void disconnected();
}
