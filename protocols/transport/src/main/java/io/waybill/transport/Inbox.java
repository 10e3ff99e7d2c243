package io.waybill.transport;

import java.util.List;

/** What a {@link SocketEnd} reports to. Every call is on the engine thread. */
public interface Inbox<I> {

    /** Requests, in the order they arrived. */
    void received(List<I> requests);

    /** The socket has closed, for whatever reason. This is the last call. */
    void disconnected();
}
