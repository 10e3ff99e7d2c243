package io.waybill.core.engine.api;

/** The engine's side of a connection. Calls come on the engine's thread. */
public interface SessionListener {

    /**
     * Ends a run of replies and deliveries: write them all now, at once. When the socket has taken them, pass
     * {@code messageBytes} to {@link Session#flushed} on the engine's thread, unless it is 0.
     */
    void flush(long messageBytes);

    /** Stops or resumes reading from the socket. Requests that were already read are still welcome. */
    void reading(boolean on);

    /** The socket is going to be read slowly, so little should gather in it. Returns how much it may hold by now. */
    default int shrinkReceiveBuffer() {
        return 0;
    }

    default void restoreReceiveBuffer() {}

    /** Others wait for the memory of what was flushed. A link whose far end has stopped reading should break. */
    default void hurry() {}

    /** The engine has ended this client. Write what was flushed, then close the socket. */
    void disconnect(String reason);
}
