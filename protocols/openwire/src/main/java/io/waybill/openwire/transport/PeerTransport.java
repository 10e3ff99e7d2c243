package io.waybill.openwire.transport;

import io.waybill.openwire.codec.PeerFrame;
import io.waybill.openwire.codec.WireFormat;
import io.waybill.security.Identity;
import org.jspecify.annotations.Nullable;

/** The engine thread's side of a connection to another broker. It is all that a bridge knows of a socket. */
public interface PeerTransport {

    String remoteAddress();

    /** Who logged in with the frame that is being handled. */
    Identity identity(@Nullable String claimedUser);

    /** What a broker that was dialled has said of itself. Known before its first frame arrives. */
    WireFormat.Provider provider();

    /** Why this side closed the socket, if it did so by itself. */
    @Nullable
    String fault();

    /** Queues a frame for the next {@link #flush}. */
    void send(PeerFrame frame);

    /** {@code whenWritten} runs on the engine thread once the socket has taken it all, unless that closes first. */
    void flush(@Nullable Runnable whenWritten);

    /** Frames that were already read still arrive. */
    void pauseReading(boolean paused);

    /** Closes once what is queued has left. */
    void close();

    /** Logs why, and closes after a pause that keeps the peer from reconnecting in a loop. */
    void turnAway(String reason);
}
