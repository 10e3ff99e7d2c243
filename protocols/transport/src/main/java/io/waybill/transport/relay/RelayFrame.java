package io.waybill.transport.relay;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The kinds of a link's messages. Each starts with its kind's ordinal and its channel's number, so a new kind goes last.
 * A node ignores a kind that it does not know.
 */
enum RelayFrame {
    /** Each end's first, with its part of the {@link LinkCipher}'s key. */
    HELLO,
    /** A sign of life. Its number says whether the sender serves clients. */
    BEAT,
    /** The name of the follower's listener, and the {@link ClientOrigin}. */
    OPEN,
    DATA,
    /** Data of a client that has TLS. */
    ENCRYPTED_DATA,
    /** How many more bytes the other end may send. */
    CREDIT,
    /** From a follower, the size of the socket's receive buffer. From a leader, the size that it wants, or 0 for the usual. */
    BUFFER,
    /** The client has gone, and the rest of what it sent is to come. */
    HANG_UP,
    CLOSE,
    /** The follower has dropped a client that was still there. */
    ABANDON,
    /** The leader has no listener that would serve the client, and closes the channel unread. */
    TURNED_AWAY;

    static final int HEADER_BYTES = 1 + Integer.BYTES;

    private static final RelayFrame[] ALL = values();

    static @Nullable RelayFrame of(int code) {
        return code >= 0 && code < ALL.length ? ALL[code] : null;
    }

    @SuppressWarnings("EnumOrdinal")
    private ByteBuffer begin(int channel, int payloadBytes) {
        return ByteBuffer.allocate(HEADER_BYTES + payloadBytes)
                .put((byte) ordinal())
                .putInt(channel);
    }

    byte[] withRoom(int channel, int payloadBytes) {
        return begin(channel, payloadBytes).array();
    }

    byte[] with(int channel, byte[] payload) {
        return begin(channel, payload.length).put(payload).array();
    }

    byte[] with(int channel, int number) {
        return begin(channel, Integer.BYTES).putInt(number).array();
    }
}
