package io.waybill.stomp.codec;

import static io.waybill.stomp.codec.BadFrameException.brief;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A client's frame as it was parsed. A header is taken out when it is read, so those that remain are the client's own.
 *
 * @param headers unescaped and in order; of a repeated one, the first
 */
record Frame(Verb verb, Map<String, String> headers, byte[] body) {

    enum Verb {
        SEND,
        ACK,
        NACK,
        SUBSCRIBE,
        UNSUBSCRIBE,
        BEGIN,
        COMMIT,
        ABORT,
        CONNECT,
        STOMP,
        DISCONNECT
    }

    @Nullable
    String take(String header) {
        return headers.remove(header);
    }

    String require(String header, String complaint) {
        String value = take(header);
        if (value == null) {
            throw new BadFrameException(complaint);
        }
        return value;
    }

    boolean takeFlag(String header) {
        String value = take(header);
        return value != null && value.trim().equalsIgnoreCase("true");
    }

    int takeInt(String header, int absent) {
        return (int) takeNumber(header, absent, Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    long takeNumber(String header, long absent, long min, long max) {
        String value = take(header);
        if (value == null) {
            return absent;
        }
        long number;
        try {
            number = Long.parseLong(value.trim());
        } catch (NumberFormatException e) {
            throw new BadFrameException(
                    "The " + header + " header must be a whole number, and is '" + brief(value) + "'");
        }
        if (number < min || number > max) {
            throw new BadFrameException("The " + header + " header must be "
                    + (number < min ? "at least " + min : "at most " + max) + ", and is " + number);
        }
        return number;
    }
}
