package io.waybill;

import java.util.Map;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/**
 * A message in the hands of a {@link Mediation}, good until that call returns. A destination is written {@code
 * orders}, {@code queue://orders} or {@code topic://prices}. Only the broker implements this interface.
 */
@NullMarked
public interface MediatedMessage {

    /** The body of a text message, or null for any other. */
    @Nullable
    String text();

    /** A copy of the body of a bytes message, or null for any other. */
    byte @Nullable [] bytes();

    void setText(String text);

    void setBytes(byte[] bytes);

    /**
     * The properties, and headers such as {@code JMSMessageID}, {@code JMSDestination} and {@code JMSXGroupID}.
     * Changing this map changes the message.
     */
    Map<String, Object> headers();

    /** Sends a new message with the body and the headers as they are now. */
    void sendCopy(String destination);

    /** The message goes to this destination instead of on along its path. */
    void reroute(String destination);

    /** The message goes no further. */
    void discard();
}
